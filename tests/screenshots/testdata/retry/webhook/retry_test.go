package webhook

import "testing"

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	for status, want := range map[int]bool{400: false, 429: true, 503: true} {
		if got := retryable(Refusal{status}); got != want {
			t.Errorf("status %d: got %v", status, got)
		}
	}
}
