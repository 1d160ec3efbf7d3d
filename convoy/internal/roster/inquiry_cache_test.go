package roster

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// countingCLI answers each question after a second, with err, and counts them.
type countingCLI struct {
	asked int
	err   error
}

func (c *countingCLI) ask(context.Context) (findings, error) {
	c.asked++
	time.Sleep(time.Second)
	return findings{}, c.err
}

func TestAnAnswerStandsForAsLongAsItsKindDoes(t *testing.T) {
	for name, c := range map[string]struct {
		topic  topic
		err    error
		stands time.Duration
	}{
		"models":    {topic: topicModels, stands: time.Hour},
		"quota":     {topic: topicQuota, stands: time.Minute},
		"a failure": {topic: topicModels, err: errors.New("signed out"), stands: time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			in := newInquiries()
			defer in.Close()
			cli := &countingCLI{err: c.err}
			askedAfter := func(wait time.Duration) int {
				time.Sleep(wait)
				_, err := in.get(t.Context(), question{topic: c.topic}, source{}, false, cli.ask)
				assert.Equal(t, c.err, err, name)
				return cli.asked
			}
			assert.Equal(t, 1, askedAfter(0), name)
			assert.Equal(t, 1, askedAfter(c.stands-time.Second), name)
			assert.Equal(t, 2, askedAfter(time.Second), name)
		})
	}
}

func TestCallersShareOneQuestionUntilItsSourceChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInquiries()
		defer in.Close()
		cli := &countingCLI{}
		models := question{topic: topicModels, agent: "agy"}
		asked := func(from source, refresh bool) int {
			_, err := in.get(t.Context(), models, from, refresh, cli.ask)
			require.NoError(t, err)
			return cli.asked
		}

		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := in.get(impatient, models, source{}, false, cli.ask)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 1, asked(source{}, true), "a refresh joins the question that is under way")

		assert.Equal(t, 2, asked(source{}, true))
		assert.Equal(t, 3, asked(source{version: "2"}, false))
		in.expire("claude")
		assert.Equal(t, 3, asked(source{version: "2"}, false))
		in.expire("agy")
		assert.Equal(t, 4, asked(source{version: "2"}, false))
	})
}
