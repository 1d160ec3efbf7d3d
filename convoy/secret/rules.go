package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/zricethezav/gitleaks/v8/config"

	"drover/convoy/lazy"
)

// rule is an entry of gitleaks' rule file. Only that file is used: gitleaks' own
// detector is five times the code, and lets a comment or a file's name turn it off.
type rule struct {
	ID          string
	Regex, Path pattern
	SecretGroup int
	Entropy     float64
	// Keywords are in lower case. The pattern is tried only near one of them.
	Keywords   []string
	Allowlists []allowlist

	// guess marks a rule that goes by the words round a value, or by a shape that
	// harmless text also has. Other rules know an issuer's own prefix.
	guess bool
}

// allowlist describes matches that are no secret.
type allowlist struct {
	Condition, RegexTarget string
	Paths, Regexes         []pattern
	StopWords              []string
}

// pattern is compiled on first use, since most rules are never tried.
type pattern struct {
	text     string
	compiled func() *regexp.Regexp
}

func patternOf(text string) pattern {
	return pattern{text, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })}
}

func (p *pattern) UnmarshalText(text []byte) error {
	*p = patternOf(string(text))
	return nil
}

func anyMatches(patterns []pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.compiled().MatchString(text) })
}

// ownRules add the keys that agents themselves use, whose shapes change more
// often than gitleaks' exact patterns do.
var ownRules = []*rule{
	{ID: "model-key", Keywords: []string{"sk-"}, Entropy: 3,
		Regex: patternOf(`\bsk-(?:(?:ant|proj|or|svcacct)-[\w-]{30,}|[A-Za-z0-9]{32,})`)},
	{ID: "aws-key", Keywords: []string{"akia", "asia"}, Entropy: 3,
		Regex: patternOf(`\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`)},
}

var (
	// publicRule picks the rules for identifiers that are meant to be published.
	publicRule = regexp.MustCompile(`-client-id$|-pub(lic)?-`)
	// guessRule adds to the rules that start with a name, such as NAME = "value".
	guessRule = lazy.Regexp(`^(jwt|curl-|kubernetes-|square-|sourcegraph-|vault-service|twilio-|facebook-|clickhouse-)`)
)

const (
	// anyName is how gitleaks' patterns match the start of a name.
	anyName     = `[\w.-]{0,50}?`
	genericRule = "generic-api-key"
)

type ruleSet struct {
	Rules     []*rule
	Allowlist allowlist

	privateKey *rule
	keywords   *keywordIndex
}

// rules loads the rule set when the first text needs it.
var rules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{}
	if _, err := toml.Decode(config.DefaultConfig, set); err != nil {
		panic(fmt.Sprintf("the built-in rules for secrets cannot be read: %v", err))
	}
	var byWord []*rule
	for _, r := range slices.Concat(set.Rules, ownRules) {
		r.guess = strings.Contains(r.Regex.text, anyName) || guessRule().MatchString(r.ID)
		// That part only lengthens a match, and takes most of the time. nameStart does its work.
		r.Regex = patternOf(strings.ReplaceAll(r.Regex.text, anyName, ""))
		switch {
		case r.ID == "private-key":
			set.privateKey = r
		case r.Regex.text != "" && !publicRule.MatchString(r.ID):
			byWord = append(byWord, r)
		}
	}
	set.Rules = byWord
	set.keywords = indexKeywords(byWord)
	return set
})

// kinds names the commonest secrets, by the first word of their rules' ids.
var kinds = map[string]string{
	"address": "an address with a password", "generic": "a password or a key", "private": "a private key",
	"model": "a model provider's API key", "anthropic": "a model provider's API key", "openai": "a model provider's API key",
	"aws": "an AWS access key", "gcp": "a Google API key", "azure": "an Azure secret", "stripe": "a Stripe key",
	"github": "a GitHub token", "gitlab": "a GitLab token", "slack": "a Slack token", "huggingface": "a Hugging Face token",
	"npm": "an npm token", "pypi": "a PyPI token", "jwt": "a signed web token", "curl": "a sign-in in a curl command",
	"new": "a New Relic key", "age": "a private key",
}

func (r *rule) what() string {
	issuer, _, _ := strings.Cut(r.ID, "-")
	if kind, ok := kinds[issuer]; ok {
		return kind
	}
	return "a secret for " + strings.ToUpper(issuer[:1]) + issuer[1:]
}

// allows reports whether a match is excused. Path lists and lists for a whole line
// are left out, so that neither a file's name nor a remark can hide a secret.
func (a allowlist) allows(whole, value string) bool {
	if a.Condition == "AND" || a.RegexTarget == "line" {
		return false
	}
	target := value
	if a.RegexTarget == "match" {
		target = whole
	}
	return containsAny(strings.ToLower(value), a.StopWords) || anyMatches(a.Regexes, target)
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
