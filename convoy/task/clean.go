package task

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// CleanText undoes what an editor adds to text: it drops a byte order mark, decodes the UTF-16
// that one announces, and turns CRLF into LF. Other bytes stay, even if they are not valid UTF-8.
func CleanText(text string) string {
	// Neither decoder returns an error: the one for UTF-16 replaces what it cannot read.
	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), text)
	return strings.ReplaceAll(decoded, "\r\n", "\n")
}
