package proc

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Transport returns an HTTP transport that uses this environment's proxy and
// certificates, and not those of the process.
func (e Env) Transport() *http.Transport {
	either := func(name string) string { return cmp.Or(e.Get(name), e.Get(strings.ToLower(name))) }
	all := either("ALL_PROXY")
	settings := httpproxy.Config{HTTPProxy: cmp.Or(either("HTTP_PROXY"), all), HTTPSProxy: cmp.Or(either("HTTPS_PROXY"), all), NoProxy: either("NO_PROXY")}
	proxy := settings.ProxyFunc()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }
	transport.TLSClientConfig = &tls.Config{RootCAs: e.certificates()}
	return transport
}

// certificates returns the system's authorities with those of SSL_CERT_FILE and SSL_CERT_DIR, or nil if neither is set.
func (e Env) certificates() *x509.CertPool {
	if e.Get("SSL_CERT_FILE")+e.Get("SSL_CERT_DIR") == "" {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	files := []string{e.Get("SSL_CERT_FILE")}
	for _, folder := range filepath.SplitList(e.Get("SSL_CERT_DIR")) {
		inside, _ := filepath.Glob(filepath.Join(folder, "*"))
		files = append(files, inside...)
	}
	for _, file := range files {
		// A file that cannot be read shows as a certificate that is not trusted.
		pem, _ := os.ReadFile(file)
		pool.AppendCertsFromPEM(pem)
	}
	return pool
}
