export type { Authorizer, TokenSource, UnsignedRequest } from './client/authorizer.js';
export { type OAuth, oauth } from './oauth/authorizer.js';
export { OAuthError, SignInRequired } from './oauth/errors.js';
export type { Grant, GrantContext, IssuerMetadata, OAuthClient, Tokens } from './oauth/grant.js';
export { type AuthorizationCodeOptions, authorizationCode, type SignIn } from './oauth/grants/authorization-code.js';
export { clientCredentials, enterpriseManaged, workloadIdentity } from './oauth/grants/machine-grants.js';
export type { OAuthOptions } from './oauth/options.js';
export { memoryTokenStore, type TokenStore } from './oauth/store.js';
