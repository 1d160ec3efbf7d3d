package task

import "cmp"

// PayerKind says how a turn was paid for.
type PayerKind string

// The kinds of payer.
const (
	PayerSubscription PayerKind = "subscription"
	PayerKey          PayerKind = "api_key"
	PayerCloud        PayerKind = "cloud"
	PayerUnknown      PayerKind = "unknown"
)

// Payer is what paid for a turn. It is zero for a turn whose agent never started.
type Payer struct {
	Kind PayerKind `json:"kind"`
	// Cloud names the service of a cloud account, such as "Amazon Bedrock".
	Cloud string `json:"cloud,omitempty"`
	// Variable is the environment variable that held the key or token, if one did.
	Variable string `json:"variable,omitempty"`
	// Withheld is an exported key that the CLI was not given, because the user chose another sign-in.
	Withheld string `json:"withheld,omitempty"`
}

// String returns words such as "API key in ANTHROPIC_API_KEY", or "" for the zero value.
func (p Payer) String() string {
	text := p.Brief()
	if p.Withheld != "" {
		text += " (" + p.Withheld + " was not used)"
	}
	return text
}

// Brief is String without the key that was withheld.
func (p Payer) Brief() string {
	text := string(p.Kind)
	switch p.Kind {
	case PayerKey:
		text = "API key"
	case PayerCloud:
		text = cmp.Or(p.Cloud, "cloud") + " account"
	}
	if p.Variable != "" {
		text += " in " + p.Variable
	}
	return text
}

// Known reports whether the CLI or its settings showed what paid.
func (p Payer) Known() bool { return p.Kind != "" && p.Kind != PayerUnknown }
