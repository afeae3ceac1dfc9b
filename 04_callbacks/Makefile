# `make run` shows this stage; ../common/stage.mk lists the options.
STAGE := 04_callbacks
include ../common/stage.mk
