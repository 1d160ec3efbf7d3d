# shellcheck shell=bash disable=SC2154
# What the packages of every system share. packaging/build sets the variables.

fail() {
	echo "$*" >&2
	exit 1
}

# missing PROGRAM... says which are not installed, or nothing.
missing() {
	local program absent=
	for program in "$@"; do
		command -v "$program" >/dev/null || absent+=", ${program##*/}"
	done
	[ -z "$absent" ] || echo "install ${absent#, }"
}

# compile PROGRAM OS ARCH FOLDER
compile() {
	local program=$1 os=$2 arch=$3 folder=$4 cgo=0 link='-s -w' resource=
	if [ "$program" = drover-desktop ]; then
		cgo=1
		case $os in
		linux) link+=' -extldflags=-Wl,-z,relro,-z,now' ;;
		windows) link+=' -H windowsgui' ;;
		esac
	fi
	if [ "$os" = windows ]; then
		# Go links a resource only from the program's own folder.
		resource=cmd/$program/rsrc_windows_$arch.syso
		"$generate" ico "$work/drover.ico"
		"$generate" resource "$program" "$arch" "$work/drover.ico" packaging/windows/drover.manifest "$resource"
	fi
	mkdir -p "$folder"
	GOOS=$os GOARCH=$arch CGO_ENABLED=$cgo go build -tags migrated_fynedo -ldflags "$link" -o "$folder/" "./cmd/$program"
	[ -z "$resource" ] || rm "$resource"
}

# add_papers FOLDER OS/ARCH PROGRAM...
add_papers() {
	local folder=$1 platform=$2
	shift 2
	mkdir -p "$folder"
	cp LICENSE "$folder/LICENSE.txt"
	"$generate" notices "$platform" "$folder/THIRD-PARTY-NOTICES.txt" "$@"
}

# completion SHELL FILE
completion() {
	[ -d "$work/host" ] || compile drover "$host" "$host_arch" "$work/host"
	mkdir -p "$(dirname "$2")"
	"$work/host/drover" completion "$1" >"$2"
}

# add_completions FOLDER
add_completions() {
	completion bash "$1/completions/drover.bash"
	completion zsh "$1/completions/_drover"
	completion fish "$1/completions/drover.fish"
	completion powershell "$1/completions/drover.ps1"
}

# The archives are of a folder in $work, and take its name.
archive_tar() {
	local owner=(--uid 0 --gid 0)
	case $(tar --version) in *GNU*) owner=(--owner 0 --group 0 --sort name) ;; esac
	COPYFILE_DISABLE=1 tar "${owner[@]}" --numeric-owner -C "$work" -cf - "$1" | gzip -n >"$dist/$1.tar.gz"
}

archive_zip() {
	rm -f "$dist/$1.zip"
	(cd "$work" && zip -qrX "$dist/$1.zip" "$1")
}
