package agents

import (
	"regexp"
	"strings"

	"drover/agents/proc"
)

var localAddress = regexp.MustCompile(`//((?:127\.0\.0\.1|localhost):\d+)`)

// localAddressesIn returns the addresses on this computer that an environment names, such as the bridge's.
func localAddressesIn(env proc.Env) (addresses []string) {
	for _, match := range localAddress.FindAllStringSubmatch(strings.Join(env.Without("HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"), "\n"), -1) {
		addresses = append(addresses, match[1])
	}
	return addresses
}
