# What the way here may have done to the scripts: a ZIP file loses their modes, and a copy that went
# through Windows may have gained carriage returns. .gitattributes keeps git from adding them.

ifneq ($(shell grep -l "$$(printf '\r')" common/needs.sh),)
$(info These files have Windows line endings. Clone or unpack the course again, or convert them:)
$(info $()    grep -rlI '' Makefile 0* bench common docs tests tools | xargs -d '\n' sed -i 's/\r$$//')
$(error Scripts cannot run with Windows line endings)
endif

ifneq ($(shell test -x common/needs.sh || find . -name '*.sh' -exec chmod +x {} +; \
    test -x common/needs.sh || echo no),)
$(error Programs cannot run from this disk. Move the course to your home folder)
endif
