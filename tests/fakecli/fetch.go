package fakecli

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"

	"drover/tests/fakecli/wire"
)

// Fetch has the process itself get an http:// address, through its proxy unless that is on localhost.
// The status is 0 if nothing answered.
func (p *Process) Fetch(address string) (status int) {
	target, err := url.Parse(address)
	require.NoError(p.cli.world.T, err)
	server := strings.TrimPrefix(p.Getenv("HTTP_PROXY"), "http://")
	if target.Hostname() == "localhost" {
		server = target.Host
	}
	request := fmt.Sprintf("GET %s HTTP/1.0\r\nHost: %s\r\n\r\n", address, target.Host)
	raw := p.do(wire.Order{Exchange: &wire.Exchange{Address: server, Request: request}}).Line
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(raw)), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
