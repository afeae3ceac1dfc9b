include ../given/program.mk
