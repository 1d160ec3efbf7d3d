package hosts

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"drover/agents/sandbox"
)

// provider is one that OpenCode or Pi has built in.
type provider struct {
	// ids are the names that those two give it, and keys the variables that sign in to it.
	ids, keys string
	// models are the hosts that a configured endpoint takes the place of.
	models, signIn string
}

// copilotModels are the hosts of each Copilot plan.
const copilotModels = "api.githubcopilot.com api.individual.githubcopilot.com api.business.githubcopilot.com api.enterprise.githubcopilot.com"

// Copilot returns the hosts of GitHub Copilot's models.
func Copilot() []string { return strings.Fields(copilotModels) }

// providers has words with spaces between them in each field. Any other provider is asked about.
var providers = []provider{
	{"anthropic", "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_OAUTH_TOKEN", "api.anthropic.com", "platform.claude.com console.anthropic.com"},
	{"openai openai-codex", "OPENAI_API_KEY", "api.openai.com chatgpt.com", "auth.openai.com"},
	{"google google-ai-ultra", "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY", "generativelanguage.googleapis.com", "oauth2.googleapis.com"},
	{"github-copilot", "COPILOT_GITHUB_TOKEN", copilotModels, "api.github.com"},
	{"opencode opencode-go", "OPENCODE_API_KEY", "opencode.ai", ""},
	{"openrouter", "OPENROUTER_API_KEY", "openrouter.ai", ""},
	{"vercel vercel-ai-gateway", "AI_GATEWAY_API_KEY", "ai-gateway.vercel.sh", ""},
	{"xai", "XAI_API_KEY", "api.x.ai", "auth.x.ai"},
	{"meta", "META_API_KEY META_MODEL_API_KEY", "api.meta.ai", "auth.meta.com"},
	{"mistral", "MISTRAL_API_KEY", "api.mistral.ai", ""},
	{"deepseek", "DEEPSEEK_API_KEY", "api.deepseek.com", ""},
	{"groq", "GROQ_API_KEY", "api.groq.com", ""},
	{"cerebras", "CEREBRAS_API_KEY", "api.cerebras.ai", ""},
	{"cohere", "COHERE_API_KEY", "api.cohere.com", ""},
	{"perplexity perplexity-agent", "PERPLEXITY_API_KEY", "api.perplexity.ai", ""},
	{"fireworks fireworks-ai", "FIREWORKS_API_KEY", "api.fireworks.ai", ""},
	{"together togetherai", "TOGETHER_API_KEY", "api.together.ai api.together.xyz", ""},
	{"baseten", "BASETEN_API_KEY", "inference.baseten.co", ""},
	{"deepinfra", "DEEPINFRA_API_KEY", "api.deepinfra.com", ""},
	{"huggingface", "HF_TOKEN", "router.huggingface.co", ""},
	{"nvidia", "NVIDIA_API_KEY", "integrate.api.nvidia.com", ""},
	{"ollama-cloud", "OLLAMA_API_KEY", "ollama.com", ""},
	{"cloudflare-ai-gateway", "CLOUDFLARE_GATEWAY_ID", "gateway.ai.cloudflare.com", ""},
	{"cloudflare-workers-ai", "", "api.cloudflare.com", ""},
	{"kimi-coding kimi-code-plan-cn kimi-code-plan-global", "KIMI_API_KEY", "api.kimi.com api.kimi.ai", "auth.kimi.com"},
	{"moonshotai moonshotai-cn", "MOONSHOT_API_KEY", "api.moonshot.ai api.moonshot.cn", ""},
	{"minimax minimax-coding-plan", "MINIMAX_API_KEY", "api.minimax.io", ""},
	{"minimax-cn minimax-cn-coding-plan", "MINIMAX_CN_API_KEY", "api.minimaxi.com api.minimax.cn", ""},
	{"zai zai-coding-plan", "ZAI_API_KEY ZHIPU_API_KEY", "api.z.ai", ""},
	{"zhipuai zhipuai-coding-plan zai-coding-cn", "ZAI_CODING_CN_API_KEY ZHIPU_API_KEY", "open.bigmodel.cn", ""},
	{"alibaba alibaba-cn", "DASHSCOPE_API_KEY", "dashscope-intl.aliyuncs.com dashscope.aliyuncs.com", ""},
	{"alibaba-coding-plan alibaba-coding-plan-cn", "ALIBABA_CODING_PLAN_API_KEY", "coding-intl.dashscope.aliyuncs.com coding.dashscope.aliyuncs.com", ""},
	{"qwen-token-plan qwen-token-plan-individual", "QWEN_TOKEN_PLAN_TEAM_API_KEY QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY", "token-plan.maas.qwencloudapi.com", ""},
	{"qwen-token-plan-cn qwen-token-plan-individual-cn", "QWEN_TOKEN_PLAN_TEAM_CN_API_KEY QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY", "token-plan.maas.qianwenaiapi.com", ""},
	{"xiaomi", "XIAOMI_API_KEY", "api.xiaomimimo.com", ""},
	{"xiaomi-token-plan-ams", "XIAOMI_TOKEN_PLAN_AMS_API_KEY", "token-plan-ams.xiaomimimo.com", ""},
	{"xiaomi-token-plan-cn", "XIAOMI_TOKEN_PLAN_CN_API_KEY", "token-plan-cn.xiaomimimo.com", ""},
	{"xiaomi-token-plan-sgp", "XIAOMI_TOKEN_PLAN_SGP_API_KEY", "token-plan-sgp.xiaomimimo.com", ""},
	{"radius", "RADIUS_API_KEY", "radius.pi.dev", ""},
	{"amazon-bedrock", "AWS_BEARER_TOKEN_BEDROCK", "", ""},
	{"google-vertex google-vertex-anthropic", "GOOGLE_VERTEX_PROJECT GOOGLE_CLOUD_API_KEY", "", ""},
	{"azure azure-openai-responses azure-cognitive-services", "AZURE_API_KEY AZURE_OPENAI_API_KEY AZURE_COGNITIVE_SERVICES_API_KEY", "", ""},
}

// Choice is what the user's settings say of a provider. Place is its region, location or resource.
type Choice struct{ Endpoint, Place string }

// Choices are the providers in use in a CLI that has many, by id.
type Choices map[string]Choice

// Add puts in the provider of a model such as "anthropic/claude", and reports whether that is a known one.
func (c Choices) Add(model string) bool {
	id, _, _ := strings.Cut(model, "/")
	_, configured := c[id]
	known := providerOf(id).ids != ""
	if known && !configured {
		c[id] = Choice{}
	}
	return known || configured
}

func providerOf(id string) provider {
	at := slices.IndexFunc(providers, func(p provider) bool { return slices.Contains(strings.Fields(p.ids), id) })
	if at < 0 {
		return provider{}
	}
	return providers[at]
}

// SignedIn returns the ids in a CLI's file of sign-ins, for a turn that leaves the
// provider to the CLI. The CLI must be able to write that file, so it can only pick
// among the providers above, and no address in it is used.
func (u User) SignedIn(path string) []string {
	var signIns map[string]json.RawMessage
	for _, file := range sandbox.Expand(u.Env, path) {
		_ = DecodeJSON(readText(file), &signIns) // Without it, the provider's host is asked about.
	}
	return slices.Collect(maps.Keys(signIns))
}

// Providers returns the hosts of the chosen providers, and of each whose key is in the environment.
func (u User) Providers(chosen Choices) (hosts []string) {
	chosen = maps.Clone(chosen)
	hasKey := func(variable string) bool { return u.Env.Get(variable) != "" }
	for _, p := range providers {
		if slices.ContainsFunc(strings.Fields(p.keys), hasKey) {
			chosen.Add(strings.Fields(p.ids)[0])
		}
	}
	for id, choice := range chosen {
		hosts = append(hosts, u.provider(id, u.Fill(choice.Endpoint), u.Fill(choice.Place))...)
	}
	return hosts
}

func (u User) provider(id, endpoint, place string) []string {
	p := providerOf(id)
	switch first, _, _ := strings.Cut(p.ids, " "); first {
	case "amazon-bedrock":
		return u.Bedrock(endpoint, place)
	case "google-vertex":
		return u.Vertex(endpoint, place, u.Env.Get("GOOGLE_VERTEX_LOCATION"), u.Env.Get("VERTEX_LOCATION"))
	case "azure":
		return u.Azure(cmp.Or(endpoint, u.Env.Get("AZURE_OPENAI_BASE_URL")), place,
			u.Env.Get("AZURE_RESOURCE_NAME"), u.Env.Get("AZURE_OPENAI_RESOURCE_NAME"), u.Env.Get("AZURE_COGNITIVE_SERVICES_RESOURCE_NAME"))
	}
	return append(Endpoint(endpoint, strings.Fields(p.models)...), strings.Fields(p.signIn)...)
}
