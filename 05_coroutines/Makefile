# `make run` shows this stage; ../common/stage.mk lists the options.
STAGE := 05_coroutines
include ../common/stage.mk
