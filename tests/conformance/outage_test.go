package conformance_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/agents"
	"drover/tests/conformance"
)

func TestOnlyAFailedProviderIsAnOutage(t *testing.T) {
	eachTurn(t, func(t *testing.T, adapter agents.Adapter, c conformance.Case) {
		// Recordings from outside the project do not say.
		if strings.HasPrefix(c.Name, "outside/") {
			return
		}
		verdict := judge(t, adapter, c)
		assert.Equal(t, c.Outage, verdict.Outage, verdict.Detail)
	})
}
