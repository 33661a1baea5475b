"""Credentials that are known by their own shape.

A shape is literal text with slots: `{a36}` is about 36 characters of alphabet `a`, `{a36=}` exactly 36, and `{a36+}`
may be far longer. Spaces divide a format's shapes. A shape is looked for by its first literal, or by `keyword`.
"""

from typing import NamedTuple

ALPHABETS = {
    "a": "A-Za-z0-9",
    "u": "A-Za-z0-9_-",
    "b": "A-Za-z0-9+/",
    "t": "A-Za-z0-9_~.-",
    "n": "a-z0-9",
    "h": "a-fA-F0-9",
    "g": "a-fA-F0-9-",
    "C": "A-Z0-9",
    "d": "0-9",
}


class Format(NamedTuple):
    kind: str
    name: str
    shapes: str
    rotate_at: str
    keyword: str = ""


_AI = (
    ("anthropic-key", "Anthropic key", "sk-ant-api{d2}-{u95} sk-ant-admin{d2}-{u95}", "the Claude Console, API keys"),
    ("claude-oauth-token", "Claude OAuth token", "sk-ant-oat{d2}-{u95} sk-ant-ort{d2}-{u95}", "claude.ai/settings"),
    ("claude-session-key", "Claude session key", "sk-ant-sid{d2}-{u95}", "claude.ai/settings"),
    ("anthropic-key", "Anthropic key", "sk-ant-{u95}", "the Claude Console, API keys"),
    ("openai-key", "OpenAI key", "sk-proj-{u96} sk-svcacct-{u96} sk-None-{u48}", "platform.openai.com/api-keys"),
    ("openai-key", "OpenAI key", "sk-{a20=}T3BlbkFJ{a20}", "platform.openai.com/api-keys"),
    ("openai-admin-key", "OpenAI admin key", "sk-admin-{u96}", "OpenAI's organization settings"),
    ("openrouter-key", "OpenRouter key", "sk-or-v1-{a64}", "openrouter.ai/settings/keys"),
    ("langfuse-key", "Langfuse secret key", "sk-lf-{g36}", "Langfuse's project settings"),
    ("deepseek-key", "DeepSeek or DashScope key", "sk-{h32=}", "the provider's API keys page"),
    ("ai-provider-key", "AI provider key", "sk-{a32+}", "the provider's API keys page"),
    ("google-api-key", "Google API key", "AIza{u35}", "Google AI Studio or Google Cloud's Credentials page"),
    ("groq-key", "Groq key", "gsk_{a52}", "console.groq.com/keys"),
    ("xai-key", "xAI key", "xai-{a80}", "console.x.ai"),
    ("perplexity-key", "Perplexity key", "pplx-{a48}", "Perplexity's API settings"),
    ("huggingface-token", "Hugging Face token", "hf_{a34} api_org_{a34}", "Hugging Face's Access Tokens page"),
    ("replicate-token", "Replicate token", "r8_{a37}", "replicate.com/account/api-tokens"),
    ("elevenlabs-key", "ElevenLabs key", "sk_{h48}", "ElevenLabs' API keys page"),
    ("pinecone-key", "Pinecone key", "pcsk_{a6}_{a63}", "app.pinecone.io"),
    ("langsmith-key", "LangSmith key", "lsv2_pt_{a32}_{a10} lsv2_sk_{a32}_{a10}", "LangSmith's settings"),
    ("tavily-key", "Tavily key", "tvly-dev-{a32} tvly-prod-{a32} tvly-{a32}", "app.tavily.com"),
    ("firecrawl-key", "Firecrawl key", "fc-{h32=}", "Firecrawl's dashboard"),
    ("apify-token", "Apify token", "apify_api_{a36}", "console.apify.com"),
    ("cerebras-key", "Cerebras key", "csk-{a48}", "cloud.cerebras.ai"),
    ("nvidia-key", "NVIDIA key", "nvapi-{u64}", "NVIDIA NGC's API keys page"),
    ("brave-key", "Brave Search key", "BSA{u28}", "Brave Search's API dashboard"),
    ("trinity-key", "Trinity MCP key", "trinity_mcp_{u43}", "Trinity's API Keys page"),
    ("fireworks-key", "Fireworks key", "fw_{a24}", "Fireworks' account settings"),
    ("together-key", "Together AI key", "tgp_v1_{u43}", "Together AI's settings"),
    ("anyscale-key", "Anyscale key", "esecret_{a26}", "Anyscale's console"),
    ("jina-key", "Jina key", "jina_{u60}", "jina.ai"),
    ("voyage-key", "Voyage key", "pa-{u43=}", "Voyage's dashboard"),
    ("llamacloud-key", "LlamaCloud key", "llx-{a48}", "LlamaCloud's API keys page"),
    ("e2b-key", "E2B key", "e2b_{h40}", "E2B's dashboard"),
    ("runpod-key", "RunPod key", "rpa_{a46}", "RunPod's settings"),
    ("wandb-key", "Weights & Biases key", "wandb_v1_{u77}", "wandb.ai/settings"),
    ("browserbase-key", "Browserbase key", "bb_live_{u27}", "Browserbase's settings"),
    ("context7-key", "Context7 key", "ctx7sk-{g36}", "Context7's dashboard"),
    ("helicone-key", "Helicone key", "sk-helicone-{u31}", "Helicone's settings"),
    ("bedrock-key", "Amazon Bedrock key", "ABSKQmVkcm9ja0FQSUtleS{b88+} bedrock-api-key-{b88+}", "the AWS console"),
    ("zapier-mcp-url", "Zapier MCP URL", "mcp.zapier.com/api/mcp/s/{a64+}", "mcp.zapier.com"),
)
_CODE = (
    ("github-token", "GitHub token", "ghp_{a36} gho_{a36} github_pat_{u82}", "github.com/settings/tokens"),
    ("github-app-token", "GitHub app token", "ghu_{a36} ghs_{a36} ghr_{a36+}", "the GitHub app's settings"),
    ("gitlab-token", "GitLab token", "glpat-{t20+}", "GitLab's Access tokens page"),
    ("gitlab-deploy-token", "GitLab deploy token", "gldt-{u20+}", "the GitLab project's repository settings"),
    ("gitlab-ci-token", "GitLab CI token", "glrt-{t20+} glptt-{u20+} glcbt-{u20+} GR1348941{u20}", "GitLab's settings"),
    ("gitlab-app-secret", "GitLab application secret", "gloas-{u64} glagent-{u50}", "GitLab's settings"),
    ("atlassian-token", "Atlassian token", "ATATT3{u180} ATCTT3{u180}", "id.atlassian.com"),
    ("bitbucket-password", "Bitbucket app password", "ATBB{a32}", "Bitbucket's personal settings"),
    ("npm-token", "npm token", "npm_{a36}", "npm's Access Tokens page"),
    ("pypi-token", "PyPI token", "pypi-AgE{u150}", "PyPI's account settings"),
    ("rubygems-key", "RubyGems key", "rubygems_{h48}", "RubyGems' API keys page"),
    ("nuget-key", "NuGet key", "oy2{n43=}", "NuGet's API keys page"),
    ("clojars-token", "Clojars token", "CLOJARS_{a60}", "Clojars' deploy tokens page"),
    ("docker-token", "Docker token", "dckr_pat_{u27} dckr_oat_{u32}", "Docker's account settings"),
    ("artifactory-token", "Artifactory token", "AKCp{a69} cmVmdGtu{a56}", "your JFrog profile"),
    ("circleci-token", "CircleCI token", "CCIPAT_{a22}_{h40} CCIPRJ_{a22}_{h40}", "CircleCI's settings"),
    ("buildkite-token", "Buildkite token", "bkua_{h40}", "Buildkite's API Access Tokens page"),
    ("sonar-token", "SonarQube token", "squ_{h40} sqp_{h40} sqa_{h40}", "SonarQube's Security page"),
    ("sourcegraph-token", "Sourcegraph token", "sgp_{h16}_{h40} sgp_{h40}", "Sourcegraph's settings"),
    ("postman-key", "Postman key", "PMAK-{h24}-{h34}", "Postman's API keys page"),
    ("sentry-token", "Sentry token", "sntryu_{h64} sntrys_{b100+}", "Sentry's Auth Tokens page"),
    ("readme-key", "ReadMe key", "rdme_{n70}", "ReadMe's dashboard"),
)
_CLOUD = (
    ("aws-access-key", "AWS access key", "AKIA{C16=} ASIA{C16=}", "the AWS IAM console"),
    ("google-client-secret", "Google client secret", "GOCSPX-{u28}", "Google Cloud's Credentials page"),
    ("google-refresh-token", "Google refresh token", "1//0{u60+}", "myaccount.google.com/permissions"),
    ("google-access-token", "Google access token", "ya29.{t60+}", "myaccount.google.com/permissions"),
    ("firebase-server-key", "Firebase server key", "AAAA{u7}:APA91b{u134}", "the Firebase console", ":APA91b"),
    ("azure-client-secret", "Azure client secret", "{t3=}8Q~{t34}", "Microsoft Entra's App registrations", "8Q~"),
    ("azure-client-secret", "Azure client secret", "{t3=}7Q~{t31}", "Microsoft Entra's App registrations", "7Q~"),
    ("azure-storage-key", "Azure Storage key", "{b76=}+ASt{b6=}", "the storage account's Access keys", "+ASt"),
    ("azure-key", "Azure service key", "{a52=}JQQJ99{a26}", "the Azure portal or Azure DevOps", "JQQJ99"),
    ("alibaba-key", "Alibaba Cloud access key", "LTAI{a20}", "Alibaba Cloud's RAM console"),
    ("tencent-key", "Tencent Cloud key", "AKID{a32=}", "Tencent Cloud's console"),
    ("yandex-key", "Yandex Cloud key", "AQVN{u36}", "Yandex Cloud's console"),
    ("digitalocean-token", "DigitalOcean token", "dop_v1_{h64} doo_v1_{h64} dor_v1_{h64}", "DigitalOcean's API page"),
    ("cloudflare-token", "Cloudflare token", "cfut_{a48} cfat_{a48} cfk_{a48}", "Cloudflare's API Tokens page"),
    ("cloudflare-ca-key", "Cloudflare Origin CA key", "v1.0-{h24}-{h146}", "Cloudflare's API Tokens page"),
    ("vercel-token", "Vercel token", "vcp_{a56} vci_{a56} vca_{a56} vcr_{a56} vck_{a56}", "Vercel's account settings"),
    ("vercel-blob-token", "Vercel Blob token", "vercel_blob_rw_{a16}_{a30}", "the Vercel store's settings"),
    ("netlify-token", "Netlify token", "nfp_{a36}", "Netlify's user settings"),
    ("heroku-key", "Heroku key", "HRKU-{u36+}", "Heroku's account settings"),
    ("fly-token", "Fly.io token", "fo1_{u43} fm2_{b100+}", "Fly.io's dashboard"),
    ("render-key", "Render key", "rnd_{a28}", "Render's account settings"),
    ("pulumi-token", "Pulumi token", "pul-{h40}", "Pulumi's Access tokens page"),
    ("terraform-token", "Terraform token", "{a14}.atlasv1.{u67}", "HCP Terraform's Tokens page", ".atlasv1."),
    ("vault-token", "Vault token", "hvs.{u24+} hvb.{u100+}", "Vault, with `vault token revoke`"),
    ("doppler-token", "Doppler token", "dp.pt.{a43} dp.st.{t43+} dp.sa.{a43} dp.ct.{a43}", "Doppler's dashboard"),
    ("1password-token", "1Password service account token", "ops_eyJ{b200+}", "1Password's Developer page"),
    ("age-key", "age secret key", "AGE-SECRET-KEY-1{C58}", "each file that it encrypts"),
    ("tailscale-key", "Tailscale key", "tskey-{n5}-{a14}-{a32}", "Tailscale's admin console"),
    ("openshift-token", "OpenShift token", "sha256~{u43=}", "OpenShift, with `oc logout`"),
    ("supabase-token", "Supabase access token", "sbp_{h40} sbp_oauth_{h40}", "Supabase's Access Tokens page"),
    ("supabase-secret-key", "Supabase secret key", "sb_secret_{u31}", "the Supabase project's API keys"),
    ("planetscale-token", "PlanetScale token", "pscale_tkn_{u43} pscale_pw_{u43} pscale_oauth_{u43}", "PlanetScale"),
    ("neon-key", "Neon key", "napi_{n64}", "Neon's account settings"),
    ("neon-password", "Neon password", "npg_{a12=}", "the Neon project's roles"),
    ("aiven-password", "Aiven password", "AVNS_{u19}", "Aiven's console"),
    ("databricks-token", "Databricks token", "dapi{h32=}", "Databricks' user settings"),
    ("xata-key", "Xata key", "xau_{a33}", "Xata's account settings"),
    ("grafana-token", "Grafana token", "glsa_{a32}_{h8} glc_{b60+} eyJrIjoi{b70+}", "Grafana's administration"),
    ("newrelic-key", "New Relic key", "NRAK-{C27} NRII-{u32}", "New Relic's API keys page"),
    ("dynatrace-token", "Dynatrace token", "dt0c01.{a24}.{a64}", "Dynatrace's Access tokens page"),
    ("prefect-key", "Prefect key", "pnu_{a36} pnb_{a36}", "Prefect's API keys page"),
    ("trigger-key", "Trigger.dev key", "tr_prod_{a20} tr_dev_{a20} tr_pat_{a40}", "Trigger.dev's dashboard"),
    ("inngest-key", "Inngest signing key", "signkey-prod-{h64}", "Inngest's dashboard"),
)
_SERVICES = (
    ("slack-token", "Slack token", "xoxb-{d11}-{u24+} xoxp-{d11}-{u24+}", "api.slack.com/apps"),
    ("slack-token", "Slack token", "xoxa-{u40+} xoxr-{u40+} xoxs-{u40+} xoxe-{u100+}", "api.slack.com/apps"),
    ("slack-session-token", "Slack session token", "xoxc-{u60+} xoxd-{b40+}", "Slack, by signing out everywhere"),
    ("slack-app-token", "Slack app token", "xapp-{d1}-{u60+}", "api.slack.com/apps"),
    ("discord-token", "Discord bot token", "{a25}.G{u5=}.{u33}", "Discord's developer portal", ".G"),
    ("telegram-token", "Telegram bot token", "{d10}:AA{u33}", "Telegram's BotFather", ":AA"),
    ("notion-token", "Notion token", "ntn_{a46} secret_{a43}", "Notion's integrations page"),
    ("linear-key", "Linear key", "lin_api_{a40} lin_oauth_{a40}", "Linear's API settings"),
    ("airtable-token", "Airtable token", "pat{a14=}.{h64}", "airtable.com/create/tokens"),
    ("figma-token", "Figma token", "figd_{u40}", "Figma's account settings"),
    ("clickup-token", "ClickUp token", "pk_{d8}_{C32=}", "ClickUp's Apps settings"),
    ("hubspot-token", "HubSpot token", "pat-na1-{g36} pat-na2-{g36} pat-eu1-{g36}", "HubSpot's private apps"),
    ("dropbox-token", "Dropbox token", "sl.{u135} sl.u.{u135+}", "Dropbox's App Console"),
    ("typeform-token", "Typeform token", "tfp_{u59}", "Typeform's personal tokens"),
    ("contentful-token", "Contentful token", "CFPAT-{u43}", "Contentful's CMA tokens page"),
    ("frameio-token", "Frame.io token", "fio-u-{u64}", "Frame.io's developer site"),
    ("adobe-secret", "Adobe client secret", "p8e-{u32}", "Adobe's Developer Console"),
    ("posthog-key", "PostHog personal key", "phx_{a43}", "PostHog's personal API keys"),
    ("mapbox-token", "Mapbox secret token", "sk.eyJ{u60+}.{u22}", "Mapbox's Tokens page"),
    ("facebook-token", "Meta access token", "EAA{a100+}", "Meta's developer dashboard"),
    ("stripe-key", "Stripe or Clerk secret key", "sk_live_{a24+} rk_live_{a24+}", "the provider's API keys page"),
    ("stripe-test-key", "Stripe or Clerk test key", "sk_test_{a24+} rk_test_{a24+}", "the provider's API keys page"),
    ("webhook-secret", "webhook signing secret", "whsec_{b32}", "the sender's webhook settings"),
    ("square-token", "Square token", "sq0atp-{u22} sq0csp-{u43} EAAA{u60=}", "Square's developer console"),
    ("braintree-token", "Braintree token", "access_token$production${n16}${h32}", "Braintree's control panel"),
    ("plaid-token", "Plaid access token", "access-production-{g36}", "Plaid's dashboard"),
    ("paddle-key", "Paddle key", "pdl_live_apikey_{u53}", "Paddle's Authentication page"),
    ("flutterwave-key", "Flutterwave key", "FLWSECK-{h32}", "Flutterwave's dashboard"),
    ("shopify-token", "Shopify token", "shpat_{h32} shpca_{h32} shppa_{h32} shpss_{h32}", "Shopify's admin"),
    ("shippo-token", "Shippo token", "shippo_live_{h40}", "Shippo's API settings"),
    ("easypost-key", "EasyPost key", "EZAK{a54}", "EasyPost's API keys page"),
    ("duffel-token", "Duffel token", "duffel_live_{u43}", "Duffel's dashboard"),
    ("sendgrid-key", "SendGrid key", "SG.{u22}.{u43}", "SendGrid's API Keys page"),
    ("resend-key", "Resend key", "re_{a8}_{a24}", "resend.com/api-keys"),
    ("brevo-key", "Brevo key", "xkeysib-{h64}-{a16} xsmtpsib-{h64}-{a16}", "Brevo's SMTP & API page"),
    ("mailchimp-key", "Mailchimp key", "{h32=}-us{d1}", "Mailchimp's API keys page", "-us"),
    ("mailersend-token", "MailerSend token", "mlsn.{h64}", "MailerSend's API tokens page"),
)
_WEBHOOKS = (
    ("slack-webhook", "Slack webhook", "hooks.slack.com/services/{C11}/{C11}/{a24}", "api.slack.com/apps"),
    ("slack-webhook", "Slack webhook", "hooks.slack.com/triggers/{C11}/{d13}/{a32}", "Slack's Workflow Builder"),
    ("discord-webhook", "Discord webhook", "/api/webhooks/{d18}/{u68}", "the Discord channel's integrations"),
    ("teams-webhook", "Teams webhook", "/IncomingWebhook/{h32}/{g36}", "the Teams channel's connectors"),
    ("zapier-webhook", "Zapier webhook", "hooks.zapier.com/hooks/catch/{d7}/{a7}", "the Zap's trigger"),
    ("make-webhook", "Make webhook", ".make.com/{n32=}", "the Make scenario's webhook"),
    ("feishu-webhook", "Feishu or Lark webhook", "/open-apis/bot/v2/hook/{g36}", "the group's bot settings"),
)
FORMATS = tuple(Format(*row) for row in (*_AI, *_CODE, *_CLOUD, *_SERVICES, *_WEBHOOKS))


def keyword_of(form: Format, shape: str) -> str:
    return form.keyword or shape.partition("{")[0]


def rotate_at(kind: str) -> str:
    """Where a credential of this kind is replaced, or nothing if the kind does not tell."""
    return next((form.rotate_at for form in FORMATS if form.kind == kind), "")
