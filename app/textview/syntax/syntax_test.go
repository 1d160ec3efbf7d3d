package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/app/textview"
	"drover/app/theme"
)

func TestColourCarriesAcrossLinesAndSkipsLongOnes(t *testing.T) {
	spans := ForFile("cmd/main.go").Colour([]string{"/* one\r", "two */", "var " + strings.Repeat("x", maxLine), "func"})
	assert.Equal(t, theme.SyntaxComment, spans[1][0].Color)
	assert.Len(t, spans[2], 1)
	assert.Equal(t, theme.SyntaxKeyword, spans[3][0].Color)
}

func TestColourNeverChangesTheText(t *testing.T) {
	atom := rapid.SampledFrom([]string{"if", " ", "\t", "\r", "\"", "`", "/*", "#", "<a", "1", "設", "\xff", "\x00"})
	line := rapid.Map(rapid.SliceOf(atom), func(atoms []string) string { return strings.Join(atoms, "") })
	rapid.Check(t, func(t *rapid.T) {
		language := Named(rapid.SampledFrom([]string{"go", "python", "html", "sh", "no such"}).Draw(t, "language"))
		lines := rapid.SliceOfN(line, 0, 5).Draw(t, "lines")
		for i, spans := range language.Colour(lines) {
			require.Equal(t, lines[i], (&textview.Row{Spans: spans}).Text())
		}
	})
}

func TestAScriptNamesItsLanguage(t *testing.T) {
	for line, name := range map[string]string{"#!/bin/sh -e": "bash", "#! /usr/bin/env -S python3.12 -u": "python", "#!/usr/bin/env node": "js"} {
		require.True(t, Named(name).Known())
		assert.Same(t, Named(name).lexer, ForScript(line).lexer, line)
	}
	for _, line := range []string{"", "#!", "#!/usr/bin/env", "# bash"} {
		assert.False(t, ForScript(line).Known(), line)
	}
}
