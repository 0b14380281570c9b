# make install    into $(DESTDIR)$(PREFIX), with manual pages and shell completions
# make uninstall
# make dist       dist/: a static tarball without Z3, and a .deb

PREFIX ?= /usr/local

.PHONY: install uninstall dist

install: build
	sh packaging/install bin/colorgo "$(DESTDIR)$(PREFIX)"

uninstall:
	sh packaging/install --remove "$(DESTDIR)$(PREFIX)"

dist:
	GO="$(GO)" WITH_Z3="$(WITH_Z3)" sh packaging/dist
