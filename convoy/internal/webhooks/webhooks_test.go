package webhooks_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/internal/webhooks"
	"drover/convoy/task"
	"drover/store"
)

type message struct{ ID, Event, Text, raw string }

// hooked is a project whose webhook answers with status.
type hooked struct {
	*enginetest.Fixture
	project  task.ProjectID
	status   atomic.Int32
	received chan message
}

func newHooked(t *testing.T) *hooked {
	h := &hooked{Fixture: enginetest.New(t), received: make(chan message, 16)}
	h.status.Store(http.StatusNoContent)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m := message{raw: string(body)}
		assert.NoError(t, json.Unmarshal(body, &m))
		h.received <- m
		w.WriteHeader(int(h.status.Load()))
	}))
	t.Cleanup(receiver.Close)
	h.project = h.Project(task.ProjectSettings{})
	h.OK(h.Webhooks.Set(h.Ctx, h.project, api.NewWebhook{URL: receiver.URL + "/hidden-path"}))
	return h
}

// after returns the messages that are sent once some time has passed.
func (h *hooked) after(d time.Duration) (messages []message) {
	h.OK(h.Night.Night(h.Ctx, "", false))
	h.Webhooks.Deliver(h.Ctx)
	h.SetClock(h.Now().Add(d))
	h.Webhooks.Deliver(h.Ctx)
	for len(h.received) > 0 {
		messages = append(messages, <-h.received)
	}
	return messages
}

func (h *hooked) shown() *api.Webhook {
	detail, err := h.Projects.Project(h.Ctx, h.project)
	require.NoError(h.T, err)
	return detail.Webhook
}

func TestAWebhookIsToldOfEachNeedAndOfTheNightOnce(t *testing.T) {
	h := newHooked(t)
	key := "ghp_" + "Zq8rT2mXw4Lk9Vb7Nc3Hs6Jd1Pf5Gy0AeUoI"
	first := h.Start("Use " + key + " for it\n\nThe rest of the prompt")
	second := h.Start("Second")
	last := h.Start("Last")
	h.Turn(first).Fail(task.AgentError)
	h.Turn(second).Fail(task.AgentError)
	assert.Empty(t, h.after(webhooks.Gather-time.Second), "it gathers first")
	told := h.after(time.Second)
	require.Len(t, told, 1)
	assert.Contains(t, told[0].Text, "Drover, shop: 2 tasks need you.")
	for _, private := range []string{key[4:], "rest of the prompt", "It failed", h.Dir} {
		assert.NotContains(t, told[0].raw, private)
	}

	h.Work(last, enginetest.Files{"a": "1\n"})
	assert.True(t, h.Webhooks.Owes(h.Ctx))
	h.Restart()
	told = h.after(webhooks.Gather)
	require.Len(t, told, 1)
	assert.Equal(t, "Drover, shop: the night is done. 1 ready, 2 need you.", told[0].Text)

	// Neither a restart nor the morning's merge is news.
	h.Restart()
	h.OK(h.Land.Merge(h.Ctx, last, api.Merge{}))
	assert.Empty(t, h.after(time.Hour))
	assert.False(t, h.Webhooks.Owes(h.Ctx))
	assert.NotContains(t, h.Read(h.Home.Private(), "drover.db"), "hidden-path")
}

func TestAMessageIsTriedFiveTimesAndItsFailureIsShown(t *testing.T) {
	h := newHooked(t)
	h.status.Store(http.StatusBadGateway)
	h.Settled(nil)
	tries := h.after(webhooks.Gather)
	assert.Contains(t, h.shown().Problem, "502 Bad Gateway")
	assert.Empty(t, h.after(time.Second))
	h.Restart()
	for range 6 {
		tries = append(tries, h.after(time.Hour)...)
	}
	require.Len(t, tries, 5)
	assert.Equal(t, tries[0].ID, tries[4].ID)
	assert.False(t, h.Webhooks.Owes(h.Ctx))
	assert.Contains(t, h.Refusal(h.Webhooks.Test(h.Ctx, h.project)).Message, "502")

	h.status.Store(http.StatusOK)
	h.OK(h.Webhooks.Test(h.Ctx, h.project))
	assert.Equal(t, &api.Webhook{Host: "127.0.0.1", Sent: h.Now()}, h.shown())

	h.OK(h.Tasks.Discard(h.Ctx, h.All()[0].ID.Whole()))
	require.NoError(t, h.Projects.RemoveProject(h.Ctx, h.project))
	_, err := h.TaskEnv.Keychain().WebhookURL(h.Ctx, h.project)
	assert.ErrorIs(t, err, store.ErrNoKey)
}
