package webhook

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAddressIsTidiedAndOnlyItsHostIsShown(t *testing.T) {
	for pasted, want := range map[string][2]string{
		"\ufeffhttps://hooks.example.test/T/secret\r\n": {"https://hooks.example.test/T/secret", "example.test"},
		`"https://secret.m.example.test"`:               {"https://secret.m.example.test", "m.example.test"},
		"HTTP://me:secret@127.0.0.1:81/a?secret":        {"HTTP://me:secret@127.0.0.1:81/a?secret", "127.0.0.1"},
	} {
		address, host, err := CleanURL(pasted)
		require.NoError(t, err)
		assert.Equal(t, want, [2]string{address, host})
	}
	for _, bad := range []string{"", "secret", "example.test/secret", "file:///secret", "https:///secret", "https://a/secret\nhttps://b", "https://a/%secret", "https://a/secret" + strings.Repeat("x", MaxURL)} {
		_, _, err := CleanURL(bad)
		require.Error(t, err, bad)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestTitlesBecomeNeitherMarkupNorMentions(t *testing.T) {
	title := "@everyone <!channel> <@U1> #general *a* _b_ ~c~ ||d|| `e` [f](https://example.test) &amp; :x:\n> g"
	m := Message{Event: NeedsYou, Project: title}
	for range MostTasks {
		m.Tasks = append(m.Tasks, Task{Title: title[:40], Needs: "Check failed"}, Task{Title: title[40:], Needs: "Check failed"})
	}
	p := m.payload()
	assert.False(t, strings.ContainsAny(p.Text+p.Tasks[0].Title+p.Project, "@<>#*_~|`[]&"), p.Text)
	assert.NotContains(t, p.Text, "://")
	assert.Len(t, strings.Split(p.Text, "\n"), 1+len(m.Tasks))
	body, err := json.Marshal(p)
	require.NoError(t, err)
	assert.Contains(t, string(body), `"allowed_mentions":{"parse":[]}`)

	m = Message{Event: NeedsYou, Project: strings.Repeat("😀", 200), More: 500}
	for range MostTasks {
		m.Tasks = append(m.Tasks, Task{Title: m.Project, Needs: "Cannot land as it is"})
	}
	assert.Less(t, len(utf16.Encode([]rune(m.payload().Content))), 2000)
}

func TestAFailureNeverQuotesTheAddressAndNoRedirectIsFollowed(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RawQuery {
		case "moved":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		case "gone":
			http.Error(w, r.URL.Path, http.StatusNotFound)
		case "busy":
			w.WriteHeader(http.StatusTooManyRequests)
		case "broken":
			panic(http.ErrAbortHandler)
		}
	}))
	defer receiver.Close()
	assert.Nil(t, Post(t.Context(), receiver.URL+"/secret", Message{Event: Test}))
	for how, final := range map[string]bool{"moved": true, "gone": true, "busy": false, "broken": false} {
		failure := Post(t.Context(), receiver.URL+"/secret?"+how, Message{Event: Test})
		require.NotNil(t, failure, how)
		assert.Equal(t, final, failure.Final, how)
		assert.NotContains(t, failure.Why, "secret")
	}
}
