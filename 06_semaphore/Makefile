# `make run` shows this stage; ../common/stage.mk lists the options.
STAGE := 06_semaphore
include ../common/stage.mk
