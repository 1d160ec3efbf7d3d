// Package webhook writes the messages for a project's webhook, and posts them.
// The address is a secret, so no error of this package holds any part of it.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"drover/convoy/task"
)

const (
	// MaxURL is the longest address, in bytes. Every system's keychain holds that much.
	MaxURL = 2048
	// patience is the time limit of one try.
	patience = 10 * time.Second
)

// CleanURL tidies an address as it was pasted, or refuses it. host is as much of it as may be shown.
func CleanURL(pasted string) (address, host string, err error) {
	address = strings.Trim(strings.TrimSpace(task.CleanText(pasted)), `"'<>`)
	if len(address) > MaxURL {
		return "", "", task.Refuse(task.CodeInvalid, "The webhook's address is longer than %d bytes; give the address alone.", MaxURL)
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Hostname() == "" || strings.ContainsFunc(address, unicode.IsSpace) {
		return "", "", task.Refuse(task.CodeInvalid, "That is no address of a webhook; give one whole URL that begins with https:// or http://.")
	}
	host = parsed.Hostname()
	// Some services put the secret in the first label of the name.
	if _, rest, _ := strings.Cut(host, "."); strings.Contains(rest, ".") && net.ParseIP(host) == nil {
		host = rest
	}
	return address, task.OneLine(host, 80), nil
}

// Failure is a message that was not accepted.
type Failure struct {
	// Why is a sentence that says what to do.
	Why string
	// Final says that the same message would fail again.
	Final bool
}

// client follows no redirect. One could lead to another host, and most would drop the message.
var client = &http.Client{
	Timeout:       patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Post sends a message once. It returns nil if the receiver accepted it.
func Post(ctx context.Context, address string, m Message) *Failure {
	body, _ := json.Marshal(m.payload()) // It holds only text and numbers.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return &Failure{Why: "The address cannot be used; set the webhook again.", Final: true}
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Drover")
	// With these, ntfy shows the text in place of the JSON.
	request.Header.Set("X-Template", "yes")
	request.Header.Set("X-Message", "{{.text}}")
	reply, err := client.Do(request)
	if err != nil {
		return &Failure{Why: unreachable(err)}
	}
	// The body is never read, since it may repeat the address.
	_ = reply.Body.Close()
	return refused(reply.StatusCode)
}

// unreachable says why in its own words, because those of the error quote the address.
func unreachable(err error) string {
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		return "The host's name could not be looked up; check the address and the network."
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return "The host's certificate is not trusted; check the address, or add its authority to this computer's."
	}
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return fmt.Sprintf("The host did not answer within %v; check the address and the network.", patience)
	}
	return "The host could not be reached, or broke the connection off; check the address and the network."
}

func refused(status int) *Failure {
	answer := strings.TrimSpace(fmt.Sprintf("The host answered %d %s", status, http.StatusText(status)))
	switch {
	case status >= 200 && status < 300:
		return nil
	case status >= 300 && status < 400:
		return &Failure{Why: answer + ", and Drover follows no redirect; set the webhook to the final address.", Final: true}
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests:
		return &Failure{Why: answer + "; see whether that service is working."}
	}
	return &Failure{Why: answer + "; check that the webhook still exists, and set it again.", Final: true}
}
