package hosts

import (
	"slices"
	"strings"

	"drover/agents/proc"
)

var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}

// Proxies returns the NAME=value pairs that choose a proxy. A CLI's settings can hold
// them, and they belong in [Needs.Env] then, so that the sandbox goes out that way too.
func Proxies(env proc.Env) (pairs []string) {
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		if slices.Contains(proxyVariables, strings.ToUpper(name)) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}
