package worktree

import (
	"encoding/binary"
	"unicode/utf16"
)

// This file holds the parts of lend_windows.go that can be tested on any system.

// lendByNode fills $lent from $packages with junctions, which Node makes with no special right.
// The launchers in .bin are copied, and find their packages by a relative path.
const lendByNode = `node -e '
		const fs = require("fs"), path = require("path"), [from, to] = process.argv.slice(1);
		for (const name of fs.readdirSync(from))
			if (name[0] != "." && fs.existsSync(path.join(from, name, "/")))
				fs.symlinkSync(path.join(from, name), path.join(to, name), "junction");
	' "$packages" "$lent"
	cp -RP "$packages/.bin" "$lent"`

// junctionData returns the reparse data of a junction to an absolute path, as [MS-FSCC] 2.1.2.5 lays it out.
func junctionData(target string) []byte {
	const mountPointTag = 0xA0000003
	substitute := utf16.Encode([]rune(`\??\` + target))
	shown := utf16.Encode([]rune(target))
	substituteBytes := uint16(2 * len(substitute))
	shownBytes := uint16(2 * len(shown))
	// The offset and the length of each name, and then the names, each ended by a zero.
	body := []uint16{0, substituteBytes, substituteBytes + 2, shownBytes}
	body = append(append(body, substitute...), 0)
	body = append(append(body, shown...), 0)

	data := binary.LittleEndian.AppendUint32(nil, mountPointTag)
	// The length of the body is followed by a reserved field.
	for _, word := range append([]uint16{uint16(2 * len(body)), 0}, body...) {
		data = binary.LittleEndian.AppendUint16(data, word)
	}
	return data
}
