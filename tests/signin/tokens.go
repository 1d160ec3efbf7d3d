package signin

import (
	"encoding/base64"
	"fmt"
	"time"
)

// Tokens are one generation of a sign-in.
type Tokens struct {
	// Access is a JWT, in which OpenAI's clients read the plan and the time of expiry.
	Access, Refresh string
}

// Expired are the tokens that the user has at the start. Only the refresh token is good.
var Expired = tokensAfter(0)

const (
	accessSuffix = ".mocksignature"
	// lifetime is in seconds.
	lifetime = 8 * 60 * 60
)

var started = time.Now()

func tokensAfter(renewals int) Tokens {
	expires := started.Unix() + lifetime
	if renewals == 0 {
		expires = started.Unix() - lifetime
	}
	return Tokens{Access: accessToken(renewals, expires), Refresh: fmt.Sprintf("mock-refresh-token-%d", renewals)}
}

// ExpiringIn returns an access token that a CLI takes for good until then, in place of [Expired]'s.
func ExpiringIn(span time.Duration) string { return accessToken(0, time.Now().Add(span).Unix()) }

func accessToken(serial int, expires int64) string {
	// Pi takes a token for a Claude subscription's by the text sk-ant-oat, so the header carries that.
	const header = "sk-ant-oat01"
	claims := fmt.Sprintf(`{"exp":%d,"jti":"%d","email":"user@example.com","https://api.openai.com/auth":`+
		`{"chatgpt_plan_type":"plus","chatgpt_account_id":"account-1","chatgpt_user_id":"user-1"}}`, expires, serial)
	return header + "." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + accessSuffix
}
