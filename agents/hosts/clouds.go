package hosts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// label is a region or a resource, which becomes one part of a host's name.
var label = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

// each puts every usable name in place of the {} of every pattern.
func each(names []string, patterns ...string) (hosts []string) {
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if !label.MatchString(name) {
			continue
		}
		for _, pattern := range patterns {
			hosts = append(hosts, strings.Replace(pattern, "{}", name, 1))
		}
	}
	return hosts
}

var awsRegionKey = regexp.MustCompile(`^(sso_)?region$`)

// Bedrock returns the hosts of Amazon's models and sign-in, in the user's regions and
// those given. An endpoint takes the place of the models' own hosts.
func (u User) Bedrock(endpoint string, regions ...string) []string {
	regions = append(regions, cmp.Or(u.Env.Get("AWS_REGION"), u.Env.Get("AWS_DEFAULT_REGION"), "us-east-1"))
	regions = append(regions, u.iniValues(awsRegionKey, "=", cmp.Or(u.Env.Get("AWS_CONFIG_FILE"), "~/.aws/config"), "~/.aws/credentials")...)
	models := each(regions, "bedrock-runtime.{}.amazonaws.com", "bedrock-runtime-fips.{}.amazonaws.com", "bedrock-mantle.{}.api.aws", "aws-external-anthropic.{}.api.aws")
	return slices.Concat(
		Endpoint(cmp.Or(endpoint, u.Env.Get("AWS_ENDPOINT_URL_BEDROCK_RUNTIME")), models...),
		each(regions, "bedrock.{}.amazonaws.com", "sts.{}.amazonaws.com", "oidc.{}.amazonaws.com", "portal.sso.{}.amazonaws.com", "{}.signin.aws.amazon.com"),
		u.Named("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_BEDROCK", "AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL_SSO", "AWS_ENDPOINT_URL_SSO_OIDC"),
		[]string{"sts.amazonaws.com"},
	)
}

// GoogleSignIn returns the hosts that renew a Google sign-in, and say whose it is.
func GoogleSignIn() []string { return []string{"oauth2.googleapis.com", "www.googleapis.com"} }

// Vertex is Bedrock for Google Cloud.
func (u User) Vertex(endpoint string, locations ...string) []string {
	locations = append(locations, u.Env.Get("GOOGLE_CLOUD_LOCATION"), "us-central1")
	models := append(each(locations, "{}-aiplatform.googleapis.com"), "aiplatform.googleapis.com", "aiplatform.us.rep.googleapis.com", "aiplatform.eu.rep.googleapis.com")
	return slices.Concat(Endpoint(endpoint, models...), GoogleSignIn(), []string{"sts.googleapis.com", "iamcredentials.googleapis.com", "cloudresourcemanager.googleapis.com"})
}

// Azure is Bedrock for Microsoft's cloud, where each resource has hosts of its own.
func (u User) Azure(endpoint string, resources ...string) []string {
	models := each(resources, "{}.services.ai.azure.com", "{}.openai.azure.com", "{}.cognitiveservices.azure.com")
	return slices.Concat(Endpoint(endpoint, models...), Endpoint(u.Env.Get("AZURE_AUTHORITY_HOST"), "login.microsoftonline.com"))
}
