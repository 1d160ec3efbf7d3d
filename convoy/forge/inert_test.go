package forge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestInertText(t *testing.T) {
	// In what is wanted, ^ is a zero-width space and ~ a no-break space.
	visible := strings.NewReplacer(zeroWidthSpace, "^", noBreakSpace, "~")
	for written, want := range map[string]string{
		"Closes #12 @someone":                             "Addresses #12 @^someone",
		"This fixes: a/b.js#3, and resolved GH-4.":        "This addresses: a/b.js#3, and addressed GH-4.",
		"FIX #1\r\nclosing issues #2, #3":                 "Address #1\naddressing issues #2, #3",
		"Implements group/sub/shop#7":                     "Addresses group/sub/shop#7",
		"**Closes** [#12](x), _fixes_ \\#1":               "**Addresses** [#12](x), _addresses_ \\#1",
		"Resolves https://github.com/a/b/issues/12":       "Addresses https://github.com/a/b/issues/12",
		"close <https://git.shop.net/a/b/-/work_items/1>": "address <https://git.shop.net/a/b/-/work_items/1>",
		"Fixes [the bug](https://github.com/a/b/pull/1)":  "Addresses [the bug](https://github.com/a/b/pull/1)",
		"Closes [issue:12], fixes GL-3, `fixed #4`":       "Addresses [issue:12], addresses GL-3, `addressed #4`",
		"Closes SHOP-12":                                  "Closes~SHOP-12",
		"cc @org/team,@all (@a) _@b_ \\@c &#64;d":         "cc @^org/team,@^all (@^a) _@^b_ \\@^c &#64;^d",
		"Done\n/merge\n  /label ~bug\r/close":             "Done\n^/merge\n  ^/label ~bug\n^/close",
		"A stray ` and @a\n\n` more":                      "A stray ` and @^a\n\n` more",
		"\\`@a\\` and ``b` @c":                            "\\`@^a\\` and ``b` @^c",
		"| a | b |\n|-|-|\n| `x | @a` |":                  "| a | b |\n|-|-|\n| `x | @^a` |",
		"<div>\n```\n@a\n```":                             "<div>\n```\n@^a\n```",
		"- item\n  ```\n@a\n  ```":                        "- item\n  ```\n@^a\n  ```",
	} {
		assert.Equal(t, want, visible.Replace(Inert(written)))
	}
}

func TestInertLeavesHarmlessTextAlone(t *testing.T) {
	for _, text := range []string{
		"Fix the cart, as #12 asks. It closes the file and prefixes #3.", "Write to jo@shop.net or jo_@shop.net", "Needs react@18 and `@types/node`",
		"```java\n@Override\n```", "See https://www.npmjs.com/package/@scope/name", "/usr/bin/env is used, and/or /merge", "3 @ 5",
	} {
		assert.Equal(t, text, Inert(text))
	}
}

func TestNoMixOfWordsStaysActive(t *testing.T) {
	words := rapid.SampledFrom([]string{"Closes", "fix", "resolved", ":", " ", " ", "\n", "\r", "#1", "a/b#2", "@all", "@", "/merge", "*", "issue", "é"})
	rapid.Check(t, func(t *rapid.T) {
		safe := Inert(strings.Join(rapid.SliceOf(words).Draw(t, "words"), ""))
		assert.NotRegexp(t, `(?i)\b(closes|fix|resolved):?\s+(issue +)?(a/b)?#\d`, safe)
		assert.NotRegexp(t, `(?m)\B@\w|^/merge\s*$`, safe)
		assert.Equal(t, safe, Inert(safe))
	})
}
