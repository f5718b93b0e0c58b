/**
 * The argument that Gemini CLI adds to every tool's schema for its own use, and then passes on to the server. The tools
 * that Tenon writes refuse unknown arguments, so they drop this one.
 */
export const hostArgument = 'wait_for_previous';
