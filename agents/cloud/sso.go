package cloud

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"drover/agents/proc"
	"drover/agents/renewal"
)

// renewsAhead is longer than the five minutes of AWS's libraries, so that none of them begins a renewal.
const renewsAhead = 10 * time.Minute

// Session is a session of AWS's single sign-on. Drover renews its token for a sandboxed turn,
// because Claude Code sends that one request past the proxy, and no library takes a lock for it.
type Session struct {
	// cache is a folder that the agent can write, so no link may lead out of it.
	cache, file, region string
	env                 proc.Env
}

var regionName = regexp.MustCompile(`^[a-z0-9-]+$`)

// sessionOf returns the session that a profile signs in with, or nil.
func sessionOf(config, profile, cache string, env proc.Env) *Session {
	settings := section(config, profile)
	name := cmp.Or(settings["sso_session"], section(config, settings["source_profile"])["sso_session"])
	region := section(config, "sso-session "+name)["sso_region"]
	if name == "" || !regionName.MatchString(region) {
		return nil
	}
	return &Session{cache: cache, file: fmt.Sprintf("%x.json", sha1.Sum([]byte(name))), region: region, env: env}
}

type cachedToken struct {
	ClientID, ClientSecret, RefreshToken string
	ExpiresAt                            time.Time
}

func (s *Session) read() (token cachedToken, content []byte) {
	root, err := os.OpenRoot(s.cache)
	if err != nil {
		return token, nil
	}
	defer root.Close()
	content = []byte(read(func(string) fs.FS { return root.FS() }, s.file))
	// AWS's libraries say what is wrong with a file that cannot be read.
	_ = json.Unmarshal(content, &token)
	return token, content
}

func (t cachedToken) due() bool { return t.RefreshToken != "" && time.Until(t.ExpiresAt) < renewsAhead }

// Due reports whether the token is about to expire, and can be renewed.
func (s *Session) Due() bool {
	token, _ := s.read()
	return token.due()
}

// Renew renews a token that is due, one process at a time. It cannot be cancelled: the old token works once.
func (s *Session) Renew() error {
	lock := flock.New(filepath.Join(filepath.Dir(s.cache), "drover-renewal.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	token, content := s.read()
	if !token.due() {
		return nil
	}
	// The file's other fields are kept as they are.
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(content, &fields); err != nil {
		return err
	}
	renewed, err := s.exchange(token)
	if err != nil {
		return err
	}
	fields["accessToken"], _ = json.Marshal(renewed.AccessToken)
	fields["refreshToken"], _ = json.Marshal(cmp.Or(renewed.RefreshToken, token.RefreshToken))
	fields["expiresAt"], _ = json.Marshal(time.Now().UTC().Add(time.Duration(renewed.ExpiresIn) * time.Second).Format(time.RFC3339))
	content, _ = json.Marshal(fields)
	root, err := os.OpenRoot(s.cache)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(s.file, content, 0o600)
}

type renewedToken struct {
	AccessToken, RefreshToken string
	ExpiresIn                 int
}

// exchange calls CreateToken of AWS's OIDC service.
func (s *Session) exchange(token cachedToken) (renewed renewedToken, err error) {
	domain := "amazonaws.com"
	if strings.HasPrefix(s.region, "cn-") {
		domain += ".cn"
	}
	endpoint := cmp.Or(s.env.Get("AWS_ENDPOINT_URL_SSO_OIDC"), "https://oidc."+s.region+"."+domain)
	body := fmt.Sprintf(`{"grantType":"refresh_token","clientId":%q,"clientSecret":%q,"refreshToken":%q}`, token.ClientID, token.ClientSecret, token.RefreshToken)
	ctx, cancel := context.WithTimeout(context.Background(), renewal.Patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(endpoint, "/")+"/token", strings.NewReader(body))
	if err != nil {
		return renewed, err
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Transport: s.env.Transport()}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return renewed, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return renewed, fmt.Errorf("AWS answered %s", response.Status)
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&renewed) != nil || renewed.AccessToken == "" {
		return renewed, errors.New("AWS answered with no token")
	}
	return renewed, nil
}
