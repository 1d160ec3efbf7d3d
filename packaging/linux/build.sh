# shellcheck shell=bash disable=SC2154
# The .deb, the .rpm and the tarball, all from one tree. Read by packaging/build.

nfpm=${NFPM:-nfpm}
linux_name=drover-$version-linux-$host_arch
linux_tree=$work/$linux_name

stage_linux() {
	[ ! -d "$linux_tree" ] || return 0
	local share=$linux_tree/share side
	compile drover linux "$host_arch" "$work/host"
	compile drover-desktop linux "$host_arch" "$linux_tree/bin"
	cp "$work/host/drover" "$linux_tree/bin/"
	# Nothing goes in share/drover: under ~/.local, that is the data folder.
	add_papers "$share/doc/drover" "linux/$host_arch" drover drover-desktop
	completion bash "$share/bash-completion/completions/drover"
	completion zsh "$share/zsh/site-functions/_drover"
	completion fish "$share/fish/vendor_completions.d/drover.fish"
	for side in 16 24 32 48 64 128 256 512; do
		mkdir -p "$share/icons/hicolor/${side}x$side/apps"
		"$generate" png $side "$share/icons/hicolor/${side}x$side/apps/drover.png"
	done
	install -Dm644 assets/icon.svg "$share/icons/hicolor/scalable/apps/drover.svg"
	install -Dm644 packaging/linux/drover.desktop "$share/applications/drover.desktop"
	install -m755 packaging/linux/install.sh "$linux_tree/install.sh"
	SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
	mkdir -p "$share/metainfo"
	sed "s/@VERSION@/$version/; s/@DATE@/$(date -ud "@$SOURCE_DATE_EPOCH" +%F)/" \
		packaging/linux/metainfo.xml >"$share/metainfo/invalid.drover.Drover.metainfo.xml"
}

# pack_with_nfpm deb|rpm
pack_with_nfpm() {
	stage_linux
	# The newest glibc symbol that the window was linked with.
	local glibc
	glibc=$(objdump -T "$linux_tree/bin/drover-desktop" | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -1)
	[ -n "$glibc" ] || fail "The window is not linked with glibc, which a .$1 needs; build the tarball instead."
	local maintainer=${MAINTAINER:-'The Drover authors <maintainers@drover.invalid>'}
	printf 'drover (%s-1) unstable; urgency=medium\n\n  * Drover %s.\n\n -- %s  %s\n' \
		"$version" "$version" "$maintainer" "$(date -Rud "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$work/changelog.Debian.gz"
	TREE=$linux_tree WORK=$work VERSION=$version ARCH=$host_arch GLIBC=$glibc MAINTAINER=$maintainer SOURCE_DATE_EPOCH=$SOURCE_DATE_EPOCH \
		"$nfpm" package --config packaging/linux/nfpm.yaml --packager "$1" --target "$dist/" >/dev/null
}

build_deb() { pack_with_nfpm deb; }
build_rpm() { pack_with_nfpm rpm; }

build_tarball() {
	stage_linux
	archive_tar "$linux_name"
}

install_linux() {
	stage_linux
	"$linux_tree/install.sh"
}
