package hosts_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/hosts"
	"drover/agents/proc"
	"drover/agents/sandbox"
)

// files maps a path in a home folder to its text.
type files map[string]string

// savings are ways in which people's editors save one text.
var savings = map[string]func(string) string{
	"plain":        func(text string) string { return text },
	"CRLF and BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
}

func homeWith(t *testing.T, content files, save func(string) string) proc.Env {
	home := t.TempDir()
	for name, text := range content {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(save(text)), 0o600))
	}
	return proc.Env{"HOME=" + home}
}

// mirrorsOf leaves out what every sandbox on this computer has.
func mirrorsOf(policy sandbox.Policy, env proc.Env) []string {
	usual := hosts.WithRegistries(sandbox.Policy{}, nil).Network.Hosts
	return slices.DeleteFunc(hosts.WithRegistries(policy, env).Network.Hosts, func(host string) bool { return slices.Contains(usual, host) })
}

func TestTheUsualRegistriesAreNamedOneByOne(t *testing.T) {
	usual := hosts.WithRegistries(sandbox.Policy{}, nil).Network.Hosts
	assert.Subset(t, usual, []string{"proxy.golang.org", "registry.npmjs.org", "files.pythonhosted.org", "static.crates.io", "repo.maven.apache.org"})
	assert.NotContains(t, usual, "github.com")
	for _, host := range usual {
		assert.Equal(t, []string{host}, hosts.Of(host), "it is one host, and no wildcard")
	}
}

func TestMirrorsInTheEnvironment(t *testing.T) {
	env := proc.Env{
		"GOPROXY=go1.test,https://me:word@go2.test:8443/go|http://localhost:3000,file:///modules,direct", "GOSUMDB=sums.test+033de0ae+Ac4z",
		"npm_config_registry=https://npm.test/", "NPM_CONFIG_@shop:REGISTRY=https://scope.test", "PIP_EXTRA_INDEX_URL=https://pip1.test/simple https://pip2.test/simple",
		"UV_INDEX=own=https://uv.test/simple", "CARGO_REGISTRIES_OWN_INDEX=sparse+https://cargo.test/index/", "PLAYWRIGHT_DOWNLOAD_HOST=http://127.0.0.1:8081",
		"HTTPS_PROXY=http://localhost:3128", "npm_config_proxy=http://localhost:3128", "DATABASE_URL=postgres://localhost:5432/shop", "API=http://127.0.0.1:9000",
	}
	assert.ElementsMatch(t, []string{
		"go1.test", "go2.test:8443", "localhost:3000", "sums.test", "npm.test", "scope.test", "pip1.test", "pip2.test", "uv.test", "cargo.test", "127.0.0.1:8081",
	}, mirrorsOf(sandbox.Policy{}, env))
}

func TestMirrorsInTheUsersFilesButNeverTheirProxies(t *testing.T) {
	content := files{
		".config/go/env": "GOFLAGS=-mod=mod\nGOPROXY=https://go.test,direct\n",
		".npmrc": "; registry=https://old.test\nregistry = \"https://npm.test/\"\n@shop:registry=https://${SCOPE}/npm\n//npm.test/:_authToken=${TOKEN}\n" +
			"https-proxy=http://localhost:3128\nfund\n",
		".yarnrc":               "# yarn lockfile v1\nregistry \"https://yarn1.test\"\n\"@shop:registry\" \"https://yarn2.test\"\nproxy \"http://localhost:3128\"\n",
		".yarnrc.yml":           "npmRegistryServer: https://yarn3.test\nhttpProxy: http://localhost:3128\nnpmScopes:\n  shop:\n    npmRegistryServer: https://yarn4.test\n",
		".bunfig.toml":          "[install]\nregistry = \"https://bun1.test\"\n[install.scopes]\nshop = { url = \"https://bun2.test\", token = \"x\" }\n",
		".config/pip/pip.conf":  "[global]\nproxy = http://localhost:3128\nindex-url: https://pip1.test/simple\nextra-index-url =\n    https://pip2.test/simple\n    https://pip3.test/simple\n",
		".config/uv/uv.toml":    "index-url = \"https://uv1.test\"\n[[index]]\nurl = \"https://uv2.test/simple\"\n",
		".condarc":              "channels:\n  - conda-forge\n  - https://conda.test/own\nproxy_servers:\n  https: http://localhost:3128\n",
		".cargo/config.toml":    "[http]\nproxy = \"http://localhost:3128\"\n[source.own]\nregistry = \"sparse+https://cargo1.test/\"\n[registries.two]\nindex = \"https://cargo2.test/git\"\n",
		".gradle/init.gradle":   "repositories {\n  maven { url 'https://gradle.test/maven' }\n  // maven { url 'https://old.test' }\n}\n",
		".gemrc":                "---\n:sources:\n- https://gem.test/\nhttp_proxy: http://localhost:3128\n",
		".bundle/config":        "---\nBUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/: \"https://bundler.test\"\n",
		".composer/config.json": `{"repositories": {"packagist": {"type": "composer", "url": "https:\/\/composer.test"}}}`,
		".m2/settings.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><mirrors>
			<!-- <mirror><url>https://old.test</url></mirror> --><mirror><url> https://maven.test/all </url></mirror></mirrors></settings>`,
		".nuget/NuGet/NuGet.Config": `<configuration><config><add key="http_proxy" value="http://localhost:3128"/></config>
			<packageSources><add key="own" value="https://nuget.test/v3/index.json"/></packageSources></configuration>`,
	}
	for name, save := range savings {
		assert.ElementsMatch(t, strings.Fields(`go.test npm.test scope.test yarn1.test yarn2.test yarn3.test yarn4.test bun1.test bun2.test pip1.test pip2.test pip3.test
			uv1.test uv2.test conda.test cargo1.test cargo2.test gradle.test gem.test bundler.test composer.test maven.test nuget.test`),
			mirrorsOf(sandbox.Policy{}, homeWith(t, content, save).With("SCOPE=scope.test")), name)
	}
}

func TestAFileThatTheSandboxCanWriteNamesNoHost(t *testing.T) {
	env := homeWith(t, files{"work/npmrc": "registry=https://work.test", "own/npmrc": "registry=https://own.test"}, savings["plain"])
	in := func(name string) string { return filepath.Join(env.Get("HOME"), name) }
	require.NoError(t, os.Symlink(in("work/npmrc"), in("into-work")))
	require.NoError(t, os.Symlink(in("own/npmrc"), in("work/out-of-work")))
	policy := sandbox.Policy{Write: []string{in("work")}}
	for name, want := range map[string][]string{"own/npmrc": {"own.test"}, "work/npmrc": nil, "into-work": nil, "work/out-of-work": nil, "own": nil} {
		assert.ElementsMatch(t, want, mirrorsOf(policy, env.With("NPM_CONFIG_USERCONFIG="+in(name))), name)
	}
	if !sandbox.CanMount() {
		return
	}
	policy.Sealed = []string{in("work/npmrc")}
	assert.Equal(t, []string{"work.test"}, mirrorsOf(policy, env.With("NPM_CONFIG_USERCONFIG="+in("work/npmrc"))))
}

func TestRefusalsNameEachHostOnceAndNoTelemetry(t *testing.T) {
	ctx := hosts.WithRefusalLog(t.Context())
	decide := hosts.ForCommand(ctx, sandbox.Policy{}, nil).Network.Decide
	for _, host := range []string{"b.test", "telemetry.nextjs.org", "a.test:8443", "b.test", "r1.gvt1.com"} {
		assert.False(t, decide(t.Context(), host))
	}
	assert.Equal(t, []string{"b.test", "a.test:8443"}, hosts.Refused(ctx))
}
