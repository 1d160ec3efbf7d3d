package secret

import (
	"slices"
	"strings"
)

// This file decides which values of an .env file are secret. To take them all
// would stop any work that says "development" or "localhost".

// shortestValue is the shortest that can be told from ordinary text.
const shortestValue = 6

var (
	secretName = patternOf(`(?i)key|token|secret|pass|pwd|(^|[^a-z])(pw|pin|pat|salt|pepper|seed|mnemonic|dsn|private)([^a-z]|$)|cred|auth([^o]|oriz|$)`)
	// settingName matches a name whose last word says that it holds no secret itself, as in AUTH_HOST.
	settingName = patternOf(`(?i)(^|[_.-])(host(name)?|url|uri|endpoint|domain|port|path|dir|file|name|user(name)?|e?mail|model|region|zone|version|bucket|` +
		`image|tag|env|mode|level|type|provider|backend|driver|method|strategy|algorithm|header|prefix|issuer|audience|scopes?|ttl|timeout|expiry|expires_in|database|db)$`)
	publicName = patternOf(`(?i)public|publishable`)
	// plainSetting matches small numbers, switches, local addresses, and the defaults that manuals give as passwords.
	plainSetting = patternOf(`(?i)^([\d.]{1,5}[a-z]{0,2}|true|false|yes|no|on|off|null|none|enabled|disabled|required|optional|default|debug|info|warn|error|` +
		`dev|development|production|staging|test|testing|local|(\w+://)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?/?|` +
		`postgres(ql)?|mysql|mariadb|mongo(db)?|redis|rabbitmq|minio(admin)?|docker|ollama|root|admin|guest|password|secret|example|` +
		`change[_-]?(me|it|this)|x+|\*+|<.*>|your[_-].*|\$\{?[A-Z_]+\}?|\$\{\w+\}|\$\(.*\))$`)
	// location matches a path, a host or a mailbox.
	location     = patternOf(`^(\.{0,2}|~)/|^[A-Za-z]:[\\/]|^([\w.+-]+@)?([a-z0-9-]+\.)+[a-z]{2,}(:\d+)?$`)
	innerSecrets = patternOf(`://([^/:@\s]*):([^\s]+)@|(?i:password|pwd|secret|token|key)"?[=:] ?"?([^;&\s"]+)`)
)

func isPlainSetting(value string) bool { return plainSetting.compiled().MatchString(value) }

// isStandIn reports whether a value is like those that an agent invents for a new
// variable, and then writes in both .env and .env.example.
func isStandIn(value string) bool {
	lower := strings.ToLower(value)
	return !looksRandom(value) && (isPlaceholder(value) || containsAny(lower, madeUp) || containsAny(lower, []string{"dev", "local", "change"}))
}

func isSecretName(name string) bool {
	return secretName.compiled().MatchString(name) && !settingName.compiled().MatchString(name)
}

// secretValues returns the variable's value if that is secret, or else the secret pieces of it.
func (a assignment) secretValues() (values []string) {
	value := strings.TrimSpace(a.value)
	switch {
	case publicName.compiled().MatchString(a.name) && !strings.Contains(strings.ToLower(a.name), "secret"):
		return nil
	case strings.Contains(value, "\n") || strings.Contains(value, "://") || strings.HasPrefix(value, "{") || strings.Contains(value, ";") && strings.Contains(value, "="):
		values = piecesOf(value)
		if values == nil && isSecretName(a.name) && !strings.Contains(value, "://") {
			values = strings.Split(value, "\n")
		}
	case a.disabled && strings.Contains(value, " "):
		// This is a remark, such as "# Token: ask the team".
	case location.compiled().MatchString(value) && !looksRandom(value) && !strings.Contains(strings.ToLower(a.name), "pass"):
	case isSecretName(a.name):
		values = []string{value}
	case settingName.compiled().MatchString(a.name) || strings.Contains(value, " "):
		values = piecesOf(value)
	case len(value) >= 12 && couldBeToken([]byte(value)):
		values = []string{value}
	}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < shortestValue || isPlainSetting(value) })
}

// piecesOf returns the passwords and random words in an address, a connection string or JSON.
func piecesOf(value string) (pieces []string) {
	for _, groups := range innerSecrets.compiled().FindAllStringSubmatch(value, -1) {
		user := groups[1]
		password := groups[2]
		piece := password + groups[3]
		if password != "" && password == user {
			continue
		}
		if password != "" && len(password) < shortestValue && !isPlainSetting(password) {
			// So short a password is known only with what stands round it.
			piece = strings.TrimPrefix(groups[0], "://")
		}
		pieces = append(pieces, piece)
	}
	for _, piece := range randomPieces(value) {
		if !slices.ContainsFunc(pieces, func(other string) bool { return strings.Contains(other, piece) }) {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func randomPieces(text string) (pieces []string) {
	ends := func(r rune) bool { return r >= 128 || classOf[r]&(letter|digit) == 0 && r != '_' && r != '-' }
	for piece := range strings.FieldsFuncSeq(text, ends) {
		if len(piece) >= 20 && looksRandom(piece) {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}
