package task

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxTitle = 72

// TitleOf names a task after the first line of its prompt that has any text.
func TitleOf(prompt string) string {
	for line := range strings.Lines(prompt) {
		if title := OneLine(strings.TrimLeft(line, "# \t\ufeff"), maxTitle); title != "" {
			return title
		}
	}
	return "Untitled task"
}

// OneLine returns text on one line of at most limit characters, with runs of
// white space turned into single spaces, and other control characters spelled out.
func OneLine(text string, limit int) string {
	var line []rune
	gap := false
	for _, r := range text {
		if unicode.IsSpace(r) {
			gap = len(line) > 0
			continue
		}
		if gap {
			line = append(line, ' ')
			gap = false
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			line = append(line, []rune(Visible(string(r)))...)
		} else {
			line = append(line, r)
		}
		if len(line) > limit {
			return strings.TrimSpace(string(line[:limit-1])) + "…"
		}
	}
	return string(line)
}

// Clip returns at most limit bytes of text, ending on a whole character.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// Count returns "1 file" or "3 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Tokens returns a count as 950, 12.4k or 1.2M, or "unknown".
func Tokens(n *int64) string {
	switch {
	case n == nil:
		return "unknown"
	case *n < 1000:
		return strconv.FormatInt(*n, 10)
	case *n < 999_950:
		return fmt.Sprintf("%.1fk", float64(*n)/1e3)
	default:
		return fmt.Sprintf("%.1fM", float64(*n)/1e6)
	}
}

// Bytes returns a size as 950 B, 12.4 kB, 1.2 MB or 3.0 GB.
func Bytes(n int64) string {
	size := float64(n)
	unit := ""
	for _, next := range []string{"kB", "MB", "GB", "TB"} {
		if size >= 999.95 {
			size = size / 1000
			unit = next
		}
	}
	if unit == "" {
		return fmt.Sprintf("%d B", n)
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}

// Cost returns a cost in dollars, or "cost unknown".
func Cost(usd *float64) string {
	switch {
	case usd == nil:
		return "cost unknown"
	case *usd > 0 && *usd < 0.005:
		return "under $0.01"
	default:
		return fmt.Sprintf("$%.2f", *usd)
	}
}

// String returns the usage as "12.4k in, 610 out · $0.31".
func (u Usage) String() string {
	if u.Input == nil && u.Output == nil {
		return "tokens unknown · " + Cost(u.CostUSD)
	}
	return fmt.Sprintf("%s in, %s out · %s", Tokens(u.Input), Tokens(u.Output), Cost(u.CostUSD))
}

// NameSome lists the first few names.
func NameSome(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", OneLine(strings.Join(names[:most], ", "), 300), len(names)-most)
	}
	return OneLine(strings.Join(names, ", "), 300)
}
