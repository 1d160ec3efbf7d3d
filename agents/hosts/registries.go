package hosts

import (
	"slices"

	"drover/agents/proc"
	"drover/agents/sandbox"
)

// registries serve packages, toolchains and the browsers that tests drive. Forges are
// left out, though their hosts that only serve downloads are here, so that one answer
// about github.com is enough.
var registries = []string{
	// Go. Its proxy redirects to storage.googleapis.com for a large module, and Puppeteer's browser is there too.
	"proxy.golang.org", "sum.golang.org", "vuln.go.dev", "go.dev", "golang.org", "dl.google.com", "storage.googleapis.com",
	// JavaScript
	"registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org", "jsr.io", "npm.jsr.io", "deno.land", "dl.deno.land", "binaries.prisma.sh",
	// Python and conda
	"pypi.org", "pypi.python.org", "files.pythonhosted.org", "bootstrap.pypa.io", "download.pytorch.org", "releases.astral.sh",
	"conda.anaconda.org", "repo.anaconda.com",
	// Rust
	"crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org",
	// Java and its relatives
	"repo.maven.apache.org", "repo1.maven.org", "maven.google.com", "repo.clojars.org",
	"services.gradle.org", "downloads.gradle.org", "plugins.gradle.org", "plugins-artifacts.gradle.org",
	// Ruby, .NET and PHP
	"rubygems.org", "index.rubygems.org", "api.nuget.org", "globalcdn.nuget.org", "builds.dotnet.microsoft.com", "packagist.org", "repo.packagist.org", "getcomposer.org",
	// Dart, Elixir, Haskell, Perl, R, CocoaPods and Terraform
	"pub.dev", "repo.hex.pm", "builds.hex.pm", "hackage.haskell.org", "www.cpan.org", "cpan.metacpan.org", "cran.r-project.org", "cloud.r-project.org",
	"cdn.cocoapods.org", "registry.terraform.io", "releases.hashicorp.com",
	// Browsers
	"cdn.playwright.dev", "playwright.download.prss.microsoft.com", "googlechromelabs.github.io", "download.cypress.io", "cdn.cypress.io",
	// Downloads that GitHub redirects to
	"codeload.github.com", "objects.githubusercontent.com", "release-assets.githubusercontent.com",
}

// WithRegistries lets a sandbox reach the usual package registries, and the mirrors that the user has chosen.
func WithRegistries(policy sandbox.Policy, env proc.Env) sandbox.Policy {
	user := User{Env: env, Sandbox: policy}
	policy.Network.Hosts = slices.Concat(policy.Network.Hosts, registries, user.mirrors())
	return policy
}

// quiet are the hosts that common tools call in the background. A build works
// without them, so they are refused, and nobody is asked or told.
var quiet = []string{
	// Telemetry and checks for updates
	"telemetry.nextjs.org", "telemetry.vercel.com", "telemetry.astro.build", "telemetry.nuxt.com", "analytics.gatsbyjs.com", "telemetry.go.dev",
	"checkpoint.prisma.io", "checkpoint-api.hashicorp.com", "sparrow.cloudflare.com", "*.scarf.sh", "plausible.io",
	"dc.services.visualstudio.com", "*.applicationinsights.azure.com", "*.events.data.microsoft.com",
	"*.google-analytics.com", "api.segment.io", "*.i.posthog.com", "*.ingest.sentry.io", "*.ingest.us.sentry.io", "*.ingest.de.sentry.io", "bun.report",
	// What Chromium and Firefox call as they start
	"accounts.google.com", "www.google.com", "clients1.google.com", "clients2.google.com", "*.clients.google.com", "mtalk.google.com", "*.gvt1.com", "*.gvt2.com",
	"update.googleapis.com", "clientservices.googleapis.com", "content-autofill.googleapis.com", "optimizationguide-pa.googleapis.com",
	"safebrowsing.googleapis.com", "safebrowsingohttpgateway.googleapis.com", "passwordsleakcheck-pa.googleapis.com",
	"*.services.mozilla.com", "*.telemetry.mozilla.org", "*.cdn.mozilla.net", "detectportal.firefox.com", "aus5.mozilla.org",
	// Cloud libraries look here for the credentials of the machine itself.
	"169.254.169.254", "metadata.google.internal",
}
