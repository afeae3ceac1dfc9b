# `make run` shows this stage; ../common/stage.mk lists the options.
STAGE := 03_select_loop
include ../common/stage.mk
