// Package lazy puts off work that would otherwise slow the start of every drover command.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp returns a function that compiles a pattern on its first call.
func Regexp(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		// A faulty pattern then fails its package's tests, even if none of them uses it.
		compiled()
	}
	return compiled
}
