# Installing and packaging. Included by the Makefile.

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share

.PHONY: install static deb

# The options come from the program's own help, so that they are described once.
$(BUILD)/jvmlag.1: packaging/jvmlag.1.scd $(BUILD)/jvmlag
	@scripts/packages check manual
	ARGP_HELP_FMT=rmargin=300 $(BUILD)/jvmlag --help | \
		sed -nE '/^Options:/,/^Examples:/s/^ +(-[^ ]+( --[^ ]+)?) +(.*)/*\1*\n\t\3.\n/p' > $@.options
	sed -e '/@OPTIONS@/{r $@.options' -e 'd}' $< | scdoc > $@

install: $(BUILD)/jvmlag $(BUILD)/jvmlag.1
	install -D $(BUILD)/jvmlag $(DESTDIR)$(PREFIX)/bin/jvmlag
	install -Dm644 $(BUILD)/jvmlag.1 $(SHARE)/man/man1/jvmlag.1
	install -Dm644 packaging/completions/jvmlag.bash $(SHARE)/bash-completion/completions/jvmlag
	install -Dm644 packaging/completions/_jvmlag \
		$(SHARE)/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_jvmlag
	install -Dm644 -t $(SHARE)/doc/jvmlag docs/*.md
	install -Dm644 -t $(SHARE)/jvmlag packaging/prometheus/*

static: $(BUILD)/jvmlag-static

# The linker warns of glibc's name lookups. We need them only for a host name in --listen, and for sudo's user.
# Only this build is linked with Capstone: see user/arch/x86_64/capstone.h. A weak reference pulls in no code, hence -u.
# Some builds of libelf.a have a crc32() of their own, so zlib comes first.
$(BUILD)/jvmlag-static: $(OBJECTS) packaging/static_libelf.c
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s $(if $(filter amd64,$(ARCH)),-u cs_open) $^ -lz $(shell $(PKG_CONFIG) --static --libs $(PACKAGES) capstone) \
		-lm -o $@ 2> $@.log || { cat $@.log; false; }

# The package is built in a copy, since Debian's tools want their folder at the top.
deb:
	@scripts/packages check deb
	rm -rf $(BUILD)/deb && mkdir -p $(BUILD)/deb/source
	cp -r Makefile bpf docs packaging packaging/debian scripts tests user $(BUILD)/deb/source
	cp LICENSE $(BUILD)/deb/source/debian/copyright
	printf 'jvmlag (%s) stable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' $(VERSION) $(VERSION) \
		"$$(sed -n 's/^Maintainer: //p' packaging/debian/control)" "$$(date -R)" > $(BUILD)/deb/source/debian/changelog
	cd $(BUILD)/deb/source && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage -b -uc
	cp $(BUILD)/deb/jvmlag_$(VERSION)_*.deb $(BUILD)
