//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

func TestSettingsLoseTheirTokensAndNothingElse(t *testing.T) {
	for settings, want := range map[string]string{
		"registry=https://npm.test/\r\n//npm.test/:_authToken=SECRET\r\nsave-exact=true\r\n":                                              "registry=https://npm.test/\r\nsave-exact=true\r\n",
		"\ufeff_auth = SECRET\n//a/:_password=SECRET\nkey=SECRET\nfund=false":                                                             "fund=false",
		"# //old/:_authToken=SECRET\n; SECRET\nfund=false\n":                                                                              "fund=false\n",
		"# a note\n//npm.test/:_authToken=${NPM_TOKEN}\n":                                                                                 "# a note\n//npm.test/:_authToken=${NPM_TOKEN}\n",
		"[global]\nindex-url = https://me:SE@CRET@pypi.test/simple\n":                                                                     "[global]\nindex-url = https://pypi.test/simple\n",
		"@acme:registry=https://npm.test/@acme/\n":                                                                                        "@acme:registry=https://npm.test/@acme/\n",
		"[registries.acme]\nindex = \"sparse+https://a.test/\"\ntoken = \"\"\"\nSECRET\"\"\"\n":                                           "[registries.acme]\nindex = \"sparse+https://a.test/\"\n",
		"npmRegistryServer: https://a.test\nnpmAuthToken: SECRET\n":                                                                       "npmRegistryServer: https://a.test\n",
		"\"//a.test/:_authToken\" \"SECRET\"\n":                                                                                           "",
		"signing.key=SE\\\n  CRET\nnexusPassword=SECRET\norg.gradle.caching=true\n":                                                       "org.gradle.caching=true\n",
		"<settings><servers><server><password>SECRET</password></server></servers><mirrors/><sonar.token>SECRET</sonar.token></settings>": "<settings><mirrors/></settings>",
	} {
		assert.Equal(t, want, withoutTokens(settings))
	}
	assert.Equal(t, "fund=false\n", withoutProxies("https-proxy=http://a\nproxy = http://a\nfund=false\n"))
}

func TestToolsAreSentToTheProjectsCacheUnlessTheirOwnIsListed(t *testing.T) {
	dir := resolved(t.TempDir())
	home := filepath.Join(dir, "home")
	cache := filepath.Join(dir, "cache")
	for file, content := range map[string]string{
		"home/.npm/x": "", "home/.cache/tool/x": "", "home/.cache/ms-playwright/chromium-1/chrome": "", "home/.cargo/registry/x": "",
		"home/.npmrc": "fund=false\n_authToken=SECRET\n", "home/.yarnrc.yml": "npmAuthToken: SECRET\n", "home/.config/pip/pip.conf": "[global]\n",
		"home/go/pkg/mod/cache/download/a.test/!b/@v/v1.0.0.zip": "", "home/go/pkg/mod/cache/download/a.test/other/@v/v1.0.0.zip": "",
		"work/go.sum": "a.test/B v1.0.0 h1:x\r\n../../.. v1.0.0 h1:x\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
	}
	// A link that an earlier task left must lead no write outside.
	require.NoError(t, os.MkdirAll(cache, 0o700))
	require.NoError(t, os.Symlink(home, filepath.Join(cache, "gradle")))
	require.NoError(t, os.MkdirAll(filepath.Join(home, ".gradle"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(home, ".gradle", "gradle.properties"), []byte("a=b\n"), 0o600))

	policy := Policy{Cache: cache, Write: []string{home + "/.npm", home + "/.cache/tool", home + "/.cargo/registry"}}
	spec := proc.Spec{Dir: filepath.Join(dir, "work"), Env: proc.Env{"HOME=" + home, "GOCACHE=" + home + "/mine"}}
	opened, env, err := policy.withCaches(spec, dir)
	require.NoError(t, err)
	leadsTo := func(variable, name string) string { return resolved(filepath.Join(env.Get(variable), name)) }

	assert.Equal(t, cache+"/go-build", env.Get("GOCACHE"))
	assert.Equal(t, home+"/.npm", env.Get("npm_config_cache"))
	assert.Empty(t, env.Get("npm_config_store_dir"))
	assert.Equal(t, home+"/.cache/tool", leadsTo("XDG_CACHE_HOME", "tool"))
	assert.Equal(t, home+"/.cargo/registry", leadsTo("CARGO_HOME", "registry"))
	assert.Equal(t, home+"/.cache/ms-playwright/chromium-1", leadsTo("PLAYWRIGHT_BROWSERS_PATH", "chromium-1"))
	assert.FileExists(t, leadsTo("GOMODCACHE", "cache/download/a.test/!b/@v/v1.0.0.zip"))
	assert.NoDirExists(t, leadsTo("GOMODCACHE", "cache/download/a.test/other"))
	assert.Equal(t, "fund=false\n", readPlainFile(env.Get("npm_config_userconfig"), largestSettings))
	assert.ElementsMatch(t, []string{home + "/.cache/ms-playwright/chromium-1", home + "/.config/pip/pip.conf"}, opened.Read)
	assert.NoFileExists(t, filepath.Join(home, "gradle.properties"))

	policy.Read = []string{home + "/.npmrc"}
	_, env, err = policy.withCaches(spec, dir)
	require.NoError(t, err)
	assert.Empty(t, env.Get("npm_config_userconfig"), "a file that the project lists is used as it is")
}
