//go:build real

package real_test

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	claudeadapter "drover/agents/claude"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
	"drover/tests/signin"
)

const (
	exportedKey = "sk-exported-0123456789abcdefghijklmn"
	// slowRenewal outlasts the two seconds that Drover gives a CLI to leave, and those that Claude Code gives itself.
	slowRenewal = 5 * time.Second
)

// subscriber is a CLI whose user has a subscription with an expired token, and has exported an API key too.
type subscriber struct {
	profile
	// file holds the sign-in, and is relative to the home. content takes the access token and the refresh token.
	file, content string
	// withheld is the key's variable, if Drover must keep it from the CLI.
	withheld string
}

var (
	claudeSubscriber = subscriber{
		profile: reconnected(claude, func(r *rig) {
			r.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ANTHROPIC_API_KEY="+exportedKey)
			r.Write(filepath.Join(r.Home, ".claude.json"), fmt.Sprintf(`{"customApiKeyResponses":{"rejected":[%q]}}`, exportedKey[len(exportedKey)-20:]))
		}),
		file:     ".claude/.credentials.json",
		content:  `{"claudeAiOauth":{"accessToken":%q,"refreshToken":%q,"expiresAt":1000,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`,
		withheld: "ANTHROPIC_API_KEY",
	}
	codexSubscriber = subscriber{
		profile: reconnected(codex, func(r *rig) {
			r.Setenv("CODEX_API_KEY=" + exportedKey)
			codexSettings(r, r.Home, "")
		}),
		file:     ".codex/auth.json",
		content:  `{"auth_mode":"chatgpt","tokens":{"id_token":%q,"access_token":%[1]q,"refresh_token":%q,"account_id":"account-1"},"last_refresh":"2020-01-01T00:00:00Z"}`,
		withheld: "CODEX_API_KEY",
	}
	opencodeSubscriber = subscriber{
		profile: reconnected(opencode, func(r *rig) {
			opencode.connect(r)
			r.withOpenCodesCatalog()
			r.Setenv("OPENAI_API_KEY=" + exportedKey)
			r.Write(opencodeSettings(r.Home), `{"model":"openai/gpt-5.5"}`)
		}),
		file:    ".local/share/opencode/auth.json",
		content: `{"openai":{"type":"oauth","access":%q,"refresh":%q,"expires":1000,"accountId":"account-1"}}`,
	}
	geminiSubscriber = subscriber{
		profile: reconnected(gemini, func(r *rig) {
			r.Setenv("GEMINI_API_KEY="+exportedKey, geminiSkipsLauncher+"=true")
			r.Write(geminiFile(r.Home, "settings.json"), `{"security":{"auth":{"selectedType":"oauth-personal"}},"privacy":{"usageStatisticsEnabled":false}}`)
		}),
		file:    ".gemini/oauth_creds.json",
		content: `{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expiry_date":1000}`,
	}
)

func piSubscriber(p profile) subscriber {
	return subscriber{
		profile: reconnected(p, func(r *rig) {
			p.connect(r)
			r.Setenv("ANTHROPIC_API_KEY=" + exportedKey)
			r.Write(piFile(r.Home, "settings.json"), `{"defaultProvider":"anthropic","defaultModel":"claude-sonnet-4-5"}`)
		}),
		file:    ".pi/agent/auth.json",
		content: `{"anthropic":{"type":"oauth","access":%q,"refresh":%q,"expires":1000}}`,
	}
}

func reconnected(p profile, connect func(*rig)) profile {
	p.connect = connect
	return p
}

// signInRig is a rig whose CLI reaches every host at the mock sign-in server.
type signInRig struct {
	*rig
	server *signin.Server
	// renewing is closed when a refresh token has been spent. The new one is sent slowRenewal after answer is closed.
	renewing, answer chan struct{}
}

func newSignInRig(t *testing.T, p profile) *signInRig {
	r := &signInRig{rig: newRig(t, p), renewing: make(chan struct{}), answer: make(chan struct{})}
	r.server = signin.Start(t, r.model.URL)
	r.Setenv(r.server.Env(t, r.Dir)...)
	r.model.Play(model.Step{Text: "Done.", Always: true})
	return r
}

func (s subscriber) newRig(t *testing.T) *signInRig {
	r := newSignInRig(t, s.profile)
	r.Write(filepath.Join(r.Home, s.file), fmt.Sprintf(s.content, signin.Expired.Access, signin.Expired.Refresh))
	began := sync.OnceFunc(func() { close(r.renewing) })
	r.server.WhileRenewing(func(*http.Request) {
		began()
		select {
		case <-r.answer:
			time.Sleep(slowRenewal)
		case <-t.Context().Done():
		}
	})
	return r
}

func (r *signInRig) begin(mode task.Mode) api.Task {
	return r.Start(r.agent, r.repo, "Say hello.", slices.Concat([]string{"--mode", string(mode)}, r.flags)...)
}

// awaitRenewal returns when the CLI has spent its refresh token.
func (r *signInRig) awaitRenewal() {
	select {
	case <-r.renewing:
	case <-r.Ctx.Done():
		require.FailNow(r.t, "the CLI never asked for a new token")
	}
}

// requireRenewedOnce checks that the user's own CLI would find a sign-in that works.
func (r *signInRig) requireRenewedOnce(file string) {
	renewals, reuses := r.server.Renewals()
	assert.Equal(r.t, 1, renewals)
	assert.Zero(r.t, reuses, "a refresh token was spent twice")
	require.Contains(r.t, r.Read(r.Home, file), r.server.Current().Refresh)
}

func (r *signInRig) requirePaidBy(id task.ID, payer task.Payer) {
	ended := r.Await(id, func(t api.Task) bool { return t.State.Settled() || t.State == task.Waiting })
	r.require(ended, task.Ready, "")
	assert.Equal(r.t, payer, ended.PaidBy)
}

func (r *signInRig) requireOnlyNewTokenUsed() {
	for _, request := range r.model.Requests() {
		require.Equal(r.t, r.server.Current().Access, request.Key)
	}
}

func eachSubscriber(t *testing.T, subscribers []subscriber, run func(*testing.T, subscriber, *signInRig)) {
	t.Parallel()
	for _, s := range subscribers {
		t.Run(s.name(), func(t *testing.T) { run(t, s, s.newRig(t)) })
	}
}

func TestSignInIsRenewedOnceForASandboxedTaskAndAnother(t *testing.T) {
	subscribers := []subscriber{claudeSubscriber, codexSubscriber, opencodeSubscriber, piSubscriber(piOne)}
	eachSubscriber(t, subscribers, func(t *testing.T, s subscriber, r *signInRig) {
		r.asOrdinaryUser()
		confined := r.begin(task.ModeFull)
		r.awaitRenewal()
		other := r.begin(task.ModeEdit)
		close(r.answer)

		paid := task.Payer{Kind: task.PayerSubscription, Withheld: s.withheld}
		r.requirePaidBy(confined.ID, paid)
		r.requirePaidBy(other.ID, paid)
		r.requireRenewedOnce(s.file)
		r.requireOnlyNewTokenUsed()
		assert.Regexp(t, `Paid by +subscription`, r.Must("show", string(confined.ID)))
	})
}

func TestSignInSurvivesStopDuringItsRenewal(t *testing.T) {
	// Each release of Pi is slow to start, so one is here and the other above.
	subscribers := []subscriber{claudeSubscriber, codexSubscriber, opencodeSubscriber, piSubscriber(pi)}
	eachSubscriber(t, subscribers, func(t *testing.T, s subscriber, r *signInRig) {
		started := r.begin(task.ModeEdit)
		r.awaitRenewal()
		close(r.answer)
		r.Must("stop", string(started.ID))
		assert.Equal(t, task.Stopped, r.Wait(started.ID).State)
		r.requireRenewedOnce(s.file)
	})
}

func TestSignInSurvivesQuitDuringAProbe(t *testing.T) {
	eachSubscriber(t, []subscriber{claudeSubscriber, codexSubscriber}, func(t *testing.T, s subscriber, r *signInRig) {
		asking := r.Command(r.Program, "agents", "models", string(r.agent))
		require.NoError(t, asking.Start())
		r.awaitRenewal()
		require.NoError(t, asking.Process.Kill())
		require.Error(t, asking.Wait())
		close(r.answer)
		r.Must("quit")
		r.requireRenewedOnce(s.file)
	})
}

func TestSignInSurvivesAProbeThatIsAnsweredFirst(t *testing.T) {
	r := claudeSubscriber.newRig(t)
	close(r.answer)
	catalog, err := claudeadapter.Adapter{}.Models(r.cli("claude"))
	require.NoError(t, err)
	assert.NotEmpty(t, catalog.Models)
	r.requireRenewedOnce(claudeSubscriber.file)
}

func TestSignInWithGoogleIsRenewedInTheSandbox(t *testing.T) {
	r := geminiSubscriber.newRig(t)
	r.requirePaidBy(r.begin(task.ModeFull).ID, task.Payer{Kind: task.PayerSubscription})
	r.requireOnlyNewTokenUsed()
	assert.Contains(t, r.Read(r.Home, geminiSubscriber.file), signin.Expired.Refresh, "the user's own sign-in is as good as before")
}

func TestSignInIsRenewedInTheMiddleOfASandboxedTurn(t *testing.T) {
	r := newSignInRig(t, claudeSubscriber.profile)
	file := filepath.Join(r.Home, claudeSubscriber.file)
	expired := fmt.Sprintf(claudeSubscriber.content, "sk-ant-oat01-still-good", signin.Expired.Refresh)
	r.Write(file, strings.Replace(expired, `"expiresAt":1000`, `"expiresAt":9000000000000`, 1))
	r.asOrdinaryUser()

	step := r.run(fmt.Sprintf("while grep -q still-good %s; do sleep 0.1; done", file))
	step.Before = func(model.Request) {
		// The user's own CLI replaces the file whenever it saves any token, which ends the sandbox's right to write it.
		r.Write(file+".new", expired)
		assert.NoError(t, os.Chmod(file+".new", 0o666))
		assert.NoError(t, os.Rename(file+".new", file))
	}
	r.model.Play(step, model.Say("Done."))
	r.requirePaidBy(r.begin(task.ModeFull).ID, task.Payer{Kind: task.PayerSubscription, Withheld: claudeSubscriber.withheld})
	assert.Equal(t, r.server.Current().Access, r.model.Requests()[1].Key)
	r.requireRenewedOnce(claudeSubscriber.file)
}

func TestSignInIsRenewedAheadOfASandboxedTurnThatWouldOutlastIt(t *testing.T) {
	r := newSignInRig(t, codexSubscriber.profile)
	r.Write(filepath.Join(r.Home, codexSubscriber.file), fmt.Sprintf(codexSubscriber.content, signin.ExpiringIn(20*time.Minute), signin.Expired.Refresh))
	r.requirePaidBy(r.begin(task.ModeFull).ID, task.Payer{Kind: task.PayerSubscription, Withheld: codexSubscriber.withheld})
	r.requireRenewedOnce(codexSubscriber.file)
	r.requireOnlyNewTokenUsed()
}

const readsClouds = `cat "$HOME/.aws/config" >/dev/null && echo aws; cat "$HOME/.config/gcloud/application_default_credentials.json" >/dev/null && echo google; true`

func TestSignInToACloudIsOpenToItsTurnAlone(t *testing.T) {
	t.Parallel()
	// The file's name is the SHA-1 of the session's.
	tokenFile := fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte("work")))
	for name, c := range map[string]struct{ settings, service, key string }{
		"aws":    {`{"CLAUDE_CODE_USE_BEDROCK":"1","AWS_REGION":"us-east-1"}`, "Amazon Bedrock", signin.RoleKey},
		"google": {`{"CLAUDE_CODE_USE_VERTEX":"1","CLOUD_ML_REGION":"us-east5","ANTHROPIC_VERTEX_PROJECT_ID":"p","GOOGLE_CLOUD_PROJECT":"p"}`, "Google Vertex AI", "sk-ant-oat01"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSignInRig(t, reconnected(claude, func(r *rig) { r.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1") }))
			for file, content := range map[string]string{
				".claude/settings.json": `{"env":` + c.settings + `}`,
				".aws/config": "[default]\nsso_session = work\nsso_account_id = 1\nsso_role_name = dev\n" +
					"[sso-session work]\nsso_region = us-east-1\nsso_start_url = https://example.test/start\n",
				tokenFile: fmt.Sprintf(`{"accessToken":%q,"refreshToken":%q,"expiresAt":"2020-01-01T00:00:00Z","clientId":"c","clientSecret":"s"}`,
					signin.Expired.Access, signin.Expired.Refresh),
				".config/gcloud/application_default_credentials.json": fmt.Sprintf(
					`{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":%q}`, signin.Expired.Refresh),
			} {
				r.Write(filepath.Join(r.Home, file), content)
			}
			r.asOrdinaryUser()
			script := []model.Step{r.run("(" + readsClouds + ") >turn.txt"), model.Say("Done.")}
			started := r.start(task.ModeFull, "Look.", func(api.Task) []model.Step { return script }, "--check", `test -z "$(`+readsClouds+`)"`)
			r.requirePaidBy(started.ID, task.Payer{Kind: task.PayerCloud, Cloud: c.service})
			assert.Equal(t, name+"\n", r.Read(started.Worktree, "turn.txt"))
			assert.Contains(t, r.model.Requests()[0].Key, c.key)
			if name == "aws" {
				r.requireRenewedOnce(tokenFile)
			}
		})
	}
}
