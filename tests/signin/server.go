// Package signin stands in for the providers' sign-in services, so that tests can
// run the real CLIs on a subscription or a cloud account. It is an HTTPS proxy on
// loopback that answers for every host itself, with a certificate authority of its own.
package signin

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Server holds one user's sign-in, whose access token has expired at the start.
type Server struct {
	proxyURL  string
	authority []byte
	model     *httputil.ReverseProxy

	mu sync.Mutex
	// renewals counts the refresh tokens that were spent, and reuses the attempts to spend one again.
	renewals, reuses int
	whileRenewing    func(*http.Request)
}

// Start starts a server that ends with the test. It passes each request for a model
// to the scripted one at modelURL, unless the request has the expired token.
func Start(t testing.TB, modelURL string) *Server {
	target, err := url.Parse(modelURL)
	require.NoError(t, err)
	s := &Server{model: httputil.NewSingleHostReverseProxy(target), whileRenewing: func(*http.Request) {}}
	s.model.Transport = &http.Transport{DisableKeepAlives: true}
	s.proxyURL, s.authority = startProxy(t, s.routes())
	return s
}

// Env writes the authority's certificate into folder, and returns the variables that
// send a CLI here. They also keep the cloud libraries from their metadata addresses.
func (s *Server) Env(t testing.TB, folder string) []string {
	certificate := filepath.Join(folder, "authority.pem")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(certificate, s.authority, 0o600))
	return []string{
		"HTTPS_PROXY=" + s.proxyURL, "https_proxy=" + s.proxyURL, "NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost",
		"NODE_EXTRA_CA_CERTS=" + certificate, "SSL_CERT_FILE=" + certificate,
		"AWS_EC2_METADATA_DISABLED=true", "METADATA_SERVER_DETECTION=none",
	}
}

// WhileRenewing has each renewal call wait once its refresh token is spent, and
// before the new one is sent. A CLI that is ended then has lost its sign-in.
func (s *Server) WhileRenewing(wait func(*http.Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.whileRenewing = wait
}

// Renewals counts the refresh tokens that were spent, and the attempts to spend one again.
func (s *Server) Renewals() (renewals, reuses int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.renewals, s.reuses
}

// Current returns the newest tokens.
func (s *Server) Current() Tokens {
	renewals, _ := s.Renewals()
	return tokensAfter(renewals)
}

// spend takes a refresh token in exchange for new tokens, once.
func (s *Server) spend(r *http.Request, refresh string) (renewed Tokens, ok bool) {
	s.mu.Lock()
	ok = refresh == tokensAfter(s.renewals).Refresh
	if ok {
		s.renewals++
	} else {
		s.reuses++
	}
	renewed = tokensAfter(s.renewals)
	wait := s.whileRenewing
	s.mu.Unlock()
	if ok {
		wait(r)
	}
	return renewed, ok
}
