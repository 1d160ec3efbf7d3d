package webhook

import (
	"errors"
	"time"
)

const maxTries = 5

// pause doubles with each try, up to half a minute.
func pause(try int) time.Duration {
	return min(time.Second<<try, 30*time.Second)
}

// retryable reports whether a later try may succeed.
func retryable(err error) bool {
	var refusal Refusal
	if errors.As(err, &refusal) {
		return refusal.Status == 429 || refusal.Status >= 500
	}
	return err != nil
}
