import { checkSpelling } from '../../protocol/support/spelling.js';
import { clientNames, type Grant, type GrantContext, type OAuthClient, scopeOf } from '../grant.js';
import { requestTokens } from '../token-endpoint.js';

const jwtBearer = 'urn:ietf:params:oauth:grant-type:jwt-bearer';

/** A token, or a function that gives a fresh one each time. */
type Assertion = string | ((context: GrantContext) => string | Promise<string>);

async function resolve(assertion: Assertion, context: GrantContext): Promise<string> {
  return (typeof assertion === 'string' ? assertion : await assertion(context)).trim();
}

/** The program acts for itself, and proves it with a secret or a private key. */
export function clientCredentials(client: OAuthClient): Grant {
  checkSpelling('clientCredentials', client, clientNames);
  if (!client.id || !(client.secret || client.privateKey))
    throw new TypeError('clientCredentials needs an id, and a secret or a privateKey');
  return {
    name: `client:${client.id}`,
    client,
    extension: 'io.modelcontextprotocol/oauth-client-credentials',
    obtain: ({ requestTokens, scopes }) => requestTokens('client_credentials', { scope: scopeOf(scopes) }, client),
  };
}

/** The user has signed in at the company's identity provider, which vouches for them with no further page. */
export function enterpriseManaged(options: {
  /** The client at the MCP server's authorization server. */
  readonly client: OAuthClient;
  readonly provider: {
    readonly issuer: string;
    readonly tokenEndpoint: string;
    /** The client that the user signed in to. */
    readonly client: OAuthClient;
  };
  /** The user's ID token; after a SAML sign-in, the refresh token that its assertion was traded for. */
  readonly subjectToken: Assertion;
  /** Default `id_token`. */
  readonly subjectTokenType?: 'id_token' | 'refresh_token' | undefined;
}): Grant {
  checkSpelling('enterpriseManaged', options, 'client provider subjectToken subjectTokenType');
  checkSpelling('provider', options.provider, 'issuer tokenEndpoint client');
  for (const each of [options.client, options.provider?.client]) checkSpelling('client', each, clientNames);
  const { client, provider, subjectToken, subjectTokenType = 'id_token' } = options;
  return {
    name: `enterprise:${client.id}`,
    client,
    extension: 'io.modelcontextprotocol/enterprise-managed-authorization',
    async obtain(context) {
      const { accessToken: assertion } = await requestTokens({
        metadata: { issuer: provider.issuer, token_endpoint: provider.tokenEndpoint },
        grantType: 'urn:ietf:params:oauth:grant-type:token-exchange',
        fields: {
          requested_token_type: 'urn:ietf:params:oauth:token-type:id-jag',
          subject_token: await resolve(subjectToken, context),
          subject_token_type: `urn:ietf:params:oauth:token-type:${subjectTokenType}`,
          audience: context.metadata.issuer,
          resource: context.resource,
          scope: scopeOf(context.scopes),
        },
        client: provider.client,
        fetch: context.fetch,
        owner: provider,
      });
      return context.requestTokens(jwtBearer, { assertion }, client);
    },
  };
}

/** The platform that runs the program vouches for it with a JWT, such as a Kubernetes service account's. */
export function workloadIdentity(options: {
  readonly assertion: Assertion;
  readonly client?: OAuthClient | undefined;
}): Grant {
  checkSpelling('workloadIdentity', options, 'assertion client');
  checkSpelling('client', options.client, clientNames);
  const { assertion, client } = options;
  return {
    name: `workload:${client?.id ?? ''}`,
    client,
    async obtain(context) {
      const fields = { assertion: await resolve(assertion, context), scope: scopeOf(context.scopes) };
      return context.requestTokens(jwtBearer, fields, client);
    },
  };
}
