package proc

import "strings"

// QuoteForSh returns text as one word that sh takes literally.
func QuoteForSh(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
