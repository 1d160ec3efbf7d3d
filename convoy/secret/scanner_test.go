package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

func TestLikelySecrets(t *testing.T) {
	const digits, hex = "0123456789", "0123456789abcdef"
	for text, want := range map[string]string{
		"id = AKIA" + drawn(1, "ABCDEFGHJKLMNPQRSTUVWXYZ234567", 16):                   "an AWS access key",
		`("ghs_` + random(36) + `")`:                                                   "a GitHub token",
		"https://x:" + token(1) + "@github.com/a/b":                                    "a GitHub token",
		"glpat-" + random(20):                                                          "a GitLab token",
		"xoxb-" + drawn(1, digits, 12) + "-" + drawn(2, digits, 12) + "-" + random(24): "a Slack token",
		"<key>sk_live_" + random(24) + "</key>":                                        "a Stripe key",
		"?key=AIza" + random(35) + "&a=b":                                              "a Google API key",
		"export K=sk-ant-oat01-" + random(90):                                          "a model provider's API key",
		"Use sk-ant-api03-" + random(93) + "AA.":                                       "a model provider's API key",
		"_authToken=npm_" + random(36):                                                 "an npm token",
		"hf_" + drawn(1, alphanumeric[:52], 34):                                        "a Hugging Face token",
		"dop_v1_" + drawn(1, hex, 64) + ",":                                            "a secret for Digitalocean",
		"eyJ" + random(20) + ".eyJ" + random(30) + "." + random(43):                    "a signed web token",
		privateKey(1): "a private key",
		`{"private_key": "` + strings.ReplaceAll(privateKey(1), "\n", `\n`) + `"}`: "a private key",
		"postgres://app:" + "Tr0ub4dor" + "@db.shop.net/main":                      "an address with a password",
		`db.Password = "` + "Xk9#mP2" + "!vL8@qR5" + `"`:                           "a password or a key",
		"DB_PASSWORD=" + drawn(2, hex, 32) + "\r\n":                                "a password or a key",
		"const apiKey =\n  '" + drawn(2, alphanumeric, 40) + "';":                  "a password or a key",
	} {
		scanner := withEnv("")
		assert.Equal(t, []string{want}, whats(scanner.Text(task.SecretInCommitMessage, text)), text)
		assert.Empty(t, scanner.Text(task.SecretInCommitMessage, scanner.Mask(text)), text)
	}
}

func TestNearlyEveryRandomKeyIsFound(t *testing.T) {
	missed := 0
	for seed := range uint64(300) {
		assert.NotEmpty(t, new(Scanner).Lines("a.txt", []byte(token(seed))))
		if new(Scanner).Lines("a.txt", []byte("API_KEY="+drawn(seed, "0123456789abcdef", 32))) == nil {
			missed++
		}
	}
	assert.LessOrEqual(t, missed, 3)
}

func TestHarmlessTextPasses(t *testing.T) {
	for _, text := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE", `password := os.Getenv("DB_PASSWORD_2")`, "token: ${{ secrets.GITHUB_TOKEN }}", "token = sha256_of_the_request_v2",
		`api_key = "your-api-key-1a2b3c"`, "postgres://user:password@localhost/db", "postgres://app:${DB_PASSWORD}@db.shop.net", "redis://:devpw2024@redis:6379",
		"https://example.org:8443/a@b", "ghp" + "_" + strings.Repeat("x", 36), "sk_test" + "_" + random(24),
		`"integrity": "sha512-` + random(86) + `=="`, "github.com/a/keyring v1.0.0 h1:" + random(43) + "=", `class="task-list-item-checkbox-container-wrapper"`,
		strings.ReplaceAll(privateKey(1), "RSA PRIVATE", "PUBLIC"), `{"key": "` + random(32) + `"}`, "openapi_commit: " + drawn(1, "0123456789abcdef", 40),
		`if !strings.HasPrefix(text, "-----BEGIN RSA PRIVATE` + ` KEY-----") || !strings.HasSuffix(strings.TrimSpace(text), "-----END RSA PRIVATE` + ` KEY-----") {`,
	} {
		assert.Empty(t, new(Scanner).Lines("src/a.go", []byte(text)), text)
	}
}

func TestFixturesAreExcusedOnlyFromGuesses(t *testing.T) {
	text := []byte(`secret = "` + drawn(2, alphanumeric, 40) + "\"\n" + token(1))
	assert.Len(t, new(Scanner).Lines("src/a.go", text), 2)
	for _, path := range []string{"a_test.go", "testdata/a.json", "src/a.spec.ts", "package-lock.json", "Cargo.lock"} {
		assert.Equal(t, []Hit{{1, github}}, new(Scanner).Lines(path, text), path)
	}
}

func TestATestsOwnTLSKeyPassesButNoKeyToSignInWith(t *testing.T) {
	assert.Empty(t, new(Scanner).Lines("testdata/server.key", []byte(privateKey(1))))
	assert.Len(t, new(Scanner).Lines("vendor/github.com/a/server.key", []byte(privateKey(1))), 1)
	assert.Len(t, new(Scanner).Lines("testdata/id", []byte(strings.ReplaceAll(privateKey(1), "RSA", "OPENSSH"))), 1)
	assert.Len(t, new(Scanner).Lines("testdata/account.json", []byte(`{"private_key": "`+privateKey(1))), 1)
}

// An update of gitleaks may rename a field or a rule, which would turn it off in silence.
func TestTheWholeRuleSetIsUsable(t *testing.T) {
	require.Greater(t, len(rules().Rules), 200)
	require.NotNil(t, rules().privateKey)
	require.NotEmpty(t, rules().Allowlist.Paths)
	guesses := 0
	for _, r := range rules().Rules {
		assert.NotEmpty(t, r.Keywords, r.ID)
		assert.False(t, r.Regex.compiled().MatchString(""), r.ID)
		for _, a := range append(r.Allowlists, rules().Allowlist) {
			assert.False(t, anyMatches(slices.Concat(a.Regexes, a.Paths), ""), r.ID)
		}
		if r.guess {
			guesses++
		}
	}
	assert.Greater(t, guesses, 50)
}

func TestEnvFilesAsPeopleWriteThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("DB_PASSWORD=plum-tree\r\n")
	require.NoError(t, err)
	for _, c := range []struct{ env, leak string }{
		{"DB_PASSWORD=plum-tree", "plum-tree"},
		{"\ufeffDB_PASSWORD=plum-tree\r\nA=b\r\n", "plum-tree"},
		{wide, "plum-tree"},
		{"not a line\n  export DB_PASSWORD = plum-tree  # mine\n", "plum-tree"},
		{"db_password: 'plum # tree'", "plum # tree"},
		{"DB_PASSWORD=plum#tree", "plum#tree"},
		{"DB_PASSWORD=plum tree", "plum tree"},
		{"A=\"open\nDB_PASSWORD=\"plum-tree\"\n", "plum-tree"},
		{`DB_PASSWORD="plum\"tree"`, `plum"tree`},
		{"# DB_PASSWORD=plum-tree", "plum-tree"},
		{"DB_PASSWORD=walrus", "walrus"},
		{"DB_PASSWORD=plum&tree", "plum%26tree"},
		{"DB_PASSWORD=plum-tree", base64.StdEncoding.EncodeToString([]byte("plum-tree"))},
		{"DATABASE_URL=postgres://me:plum%40tree@localhost/shop", "plum@tree"},
		{"DB=postgres://me:pw@db/x", "me:pw@"},
		{"SQL=Server=db;Password=plum-tree;Pooling=true", "plum-tree"},
		{"HOOK_URL=https://chat.shop.net/hooks/" + random(30), random(30)},
		{"WHATEVER=plum-walrus-9931", "plum-walrus-9931"},
		{"SIGNING=\"" + privateKey(1) + "\"\nA=b", strings.Join(strings.Split(privateKey(1), "\n")[1:7], "\n  ")},
		{"SIGNING=" + strings.ReplaceAll(privateKey(1), "\n", `\n`), privateKey(1)},
		{"SIGNING=" + privateKey(1) + "\nA=b", strings.Join(strings.Split(privateKey(1), "\n")[1:7], "\n")},
		{"SECRET='first line\nsecond line'", "second line"},
	} {
		scanner := withEnv(c.env)
		text := "It is\n(" + c.leak + ")."
		secrets := scanner.Text(task.SecretInPullRequest, text)
		if assert.Len(t, secrets, 1, c.env) {
			assert.Regexp(t, `^the value of \w+ in \.env$`, secrets[0].What)
		}
		assert.NotContains(t, scanner.Mask(text), c.leak)
	}
}

func TestSettingsAreNoSecrets(t *testing.T) {
	values := []string{
		"PORT=3000", "NODE_ENV=development", "API_URL=http://localhost:8080/v1", "AUTH_ENABLED=false", "AUTH_PROVIDER=github", "TOKEN_TTL=3600000",
		"MODEL=claude-3-5-sonnet-20241022", "AWS_REGION=eu-central-1", "KEY_FILE=./keys/dev.pem", "GOOGLE_APPLICATION_CREDENTIALS=/etc/shop/google.json",
		"POSTGRES_PASSWORD=postgres", "DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop", "API_KEY=your-key-here", "SECRET=${OTHER}",
		"AUTHOR=Jane Doe", "NEXT_PUBLIC_KEY=" + random(30), "REDIS=cache01.shop.net:6379", "# Token: ask the team", "DB=mysql://webshop:webshop@db/x",
	}
	scanner := withEnv(strings.Join(values, "\n") + "\nPIN_CODE=walrus")
	text := strings.Join(values, "\n") + "\nwalruses"
	assert.Empty(t, scanner.Text(task.SecretInPullRequest, text))
	assert.Equal(t, text, scanner.Mask(text))
}

func TestAnIDDependsOnTheValueAndTheSalt(t *testing.T) {
	id := func(salt, text string) string {
		return New([]byte(salt), nil).Text(task.SecretInPullRequest, text)[0].ID
	}
	assert.Equal(t, id("a", token(1)), id("a", "\nkey = '"+token(1)+"'"))
	assert.Equal(t, id("a", privateKey(1)), id("a", strings.ReplaceAll(privateKey(1), "\n", "\r\n\t")))
	assert.NotEqual(t, id("a", token(1)), id("a", token(2)))
	assert.NotEqual(t, id("a", token(1)), id("b", token(1)))
}

func TestASecretIsFoundOnItsLineWhereverAFileIsCut(t *testing.T) {
	scanner := withEnv("PASS=plum-tree")
	const size = after + 8<<10
	reader := pieceReader{buffer: make([]byte, size)}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.SampledFrom([]string{token(1), privateKey(1), "plum-tree"}).Draw(t, "secret")
		wide := rapid.Bool().Draw(t, "wide")
		cut := rapid.SampledFrom([]int{size - after, size}).Draw(t, "cut")
		if wide {
			cut /= 2
		}
		const line = "some words (and more)\n"
		start := strings.Repeat(line, cut/len(line)+30)[:cut+rapid.IntRange(-500, 50).Draw(t, "shift")]
		text := start + " " + secret + strings.Repeat("\n", after)
		if wide {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
		}
		found, err := scanner.scan(&reader, "a.txt", strings.NewReader(text))
		require.NoError(t, err)
		require.Len(t, found, 1)
		assert.Equal(t, strings.Count(start, "\n")+1, found[0].line)
	})
}

func FuzzMask(f *testing.F) {
	f.Add("PASS='a b c d'\nURL=x://a:b@c\n", "a b c d ", " key=")
	f.Add("\xff\xfeK\x00=\x00", "-----BEGIN", "://:")
	f.Fuzz(func(t *testing.T, env, start, end string) {
		scanner := withEnv(env)
		text := start + "\n" + token(1) + "\n" + end
		assert.NotEmpty(t, scanner.Text(task.SecretInPullRequest, text))
		assert.NotContains(t, scanner.Mask(text), token(1))
	})
}

func TestATitleIsMaskedBeforeItIsCut(t *testing.T) {
	scanner := withEnv("DB_PASSWORD=k9x2mq7vz4tp\n")
	prompt := strings.Repeat("word ", 13) + "k9x2mq7vz4tp fails"
	assert.Contains(t, task.TitleOf(prompt), "k9x2")
	assert.NotContains(t, scanner.MaskTitle(task.TitleOf(prompt), prompt), "k9x2")
	// A title keeps hiding what is no longer known.
	assert.Equal(t, "Try [hidden] or [hidden]", scanner.MaskTitle("Try [hidden] or k9x2mq7vz4tp", "Try old-pw-17 or k9x2mq7vz4tp"))
}

func TestVariablesCountLikeThoseOfAFile(t *testing.T) {
	scanner := New(nil, nil, "STRIPE_SECRET=plainish-Pass-2024", "PGPASSWORD=postgres", "AUTH_BACKEND=keycloak", "DATABASE_URL=postgres://app:tiger-77@db/app")
	assert.Equal(t, []Hit{{1, "the value of STRIPE_SECRET in the task's environment"}, {2, "the value of DATABASE_URL in the task's environment"}},
		scanner.Lines("conf.yml", []byte("postgres keycloak\nplainish-Pass-2024\ntiger-77\n")))
	assert.NotEqual(t, new(Scanner).Digest(), scanner.Digest())
}
