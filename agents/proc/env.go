package proc

import (
	"runtime"
	"slices"
	"strings"
)

// Env is an environment: NAME=value pairs. Its methods return changed copies.
type Env []string

func named(pair, name string) bool {
	got, _, _ := strings.Cut(pair, "=")
	return got == name || runtime.GOOS == "windows" && strings.EqualFold(got, name)
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, pair := range slices.Backward(e) {
		if named(pair, name) {
			_, value, _ := strings.Cut(pair, "=")
			return value
		}
	}
	return ""
}

// Home returns the user's home folder, or "".
func (e Env) Home() string {
	if runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return e.Get("HOME")
}

// Without removes variables. A name that ends in * removes all with that prefix.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			prefix, wild := strings.CutSuffix(name, "*")
			return named(pair, name) || wild && strings.HasPrefix(pair, prefix)
		})
	})
}

// With sets NAME=value pairs.
func (e Env) With(pairs ...string) Env {
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		names[i], _, _ = strings.Cut(pair, "=")
	}
	return append(e.Without(names...), pairs...)
}

// Marked adds the marker by which [Sweep] finds a process and its descendants.
func (e Env) Marked(marker string) Env { return e.With(markerVariable + "=" + marker) }
