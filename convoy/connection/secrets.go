package connection

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// shortestSecret keeps words such as "true" in what a server says.
const shortestSecret = 6

var (
	secretName = lazy.Regexp(`(?i)key|token|secret|pass|pwd|credential|auth|dsn|cookie`)
	secretFlag = lazy.Regexp(`(?i)(api[_-]?key|access[_-]?key|token|secret|password)$`)
	// labelled matches --token=VALUE, TOKEN=VALUE, "token": "VALUE" and Authorization: Bearer VALUE.
	labelled = lazy.Regexp(`(?i)(?:(?:api[_-]?key|access[_-]?key|token|secret|password)\\?"?\s*[=:]\s*\\?"?|bearer\s+)([^\s"&]+)`)
	password = lazy.Regexp(`://[^/:@\s]*:([^/@\s]+)@`)
	// opaque matches what no person would type as a word or a path.
	opaque  = lazy.Regexp(`^[\w=+.-]{20,}$`)
	address = lazy.Regexp(`(?s)^(\w+://)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:[?#](.*))?$`)
)

func isOpaque(word string) bool {
	return opaque().MatchString(word) && strings.ContainsAny(word, "0123456789")
}

// secretArgument returns the index of the first argument that holds a secret, or -1.
func secretArgument(args []string) int {
	literal := func(value string) bool {
		return len(value) >= shortestSecret && !strings.ContainsAny(value[:1], "$-/~{")
	}
	for i, arg := range args {
		afterFlag := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && secretFlag().MatchString(args[i-1])
		inLabel := slices.ContainsFunc(labelled().FindAllStringSubmatch(arg, -1), func(match []string) bool { return literal(match[1]) })
		if inAddress := password().FindStringSubmatch(arg); afterFlag && literal(arg) || inLabel || inAddress != nil && inAddress[1][0] != '$' {
			return i
		}
	}
	return -1
}

// redact hides the parts of an address in which services put keys: the user,
// the query, and any long and opaque step of the path.
func redact(whole string) (shown string, hidden []string) {
	part := address().FindStringSubmatch(whole)
	scheme := part[1]
	user := part[2]
	host := part[3]
	steps := strings.Split(part[4], "/")
	query := part[5]
	if user != "" {
		hidden = append(strings.Split(user, ":"), user)
		user = task.Kept + "@"
	}
	for i, step := range steps {
		if isOpaque(step) {
			hidden = append(hidden, step)
			steps[i] = task.Kept
		}
	}
	if query != "" {
		values, _ := url.ParseQuery(query)
		for name, all := range values {
			hidden = append(hidden, slices.DeleteFunc(all, func(value string) bool { return !looksSecret(name, value) })...)
		}
		hidden = append(hidden, query)
		query = "?" + task.Kept
	}
	return scheme + user + host + strings.Join(steps, "/") + query, hidden
}

// looksSecret spares values such as "production" and paths, which a server's answers need.
func looksSecret(name, value string) bool {
	return secretName().MatchString(name) || isOpaque(value) || password().MatchString(value) || labelled().MatchString(value)
}

// maskOf returns what hides a server's secrets in all that it says, as text or inside JSON.
func maskOf(d Definition) *strings.Replacer {
	_, secrets := redact(d.Secrets[task.SecretURL])
	for name, value := range d.Secrets {
		if name == task.SecretURL || !looksSecret(string(name), value) {
			continue
		}
		secrets = append(secrets, value)
		// The token of "Bearer TOKEN" and the password of an address also come back alone.
		if words := strings.Fields(value); len(words) == 2 {
			secrets = append(secrets, words[1])
		}
		for _, match := range append(password().FindAllStringSubmatch(value, -1), labelled().FindAllStringSubmatch(value, -1)...) {
			secrets = append(secrets, match[1])
		}
	}
	for _, secret := range secrets {
		escaped, _ := json.Marshal(secret)
		secrets = append(secrets, string(escaped[1:len(escaped)-1]))
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			pairs = append(pairs, secret, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}
