/** What a closing server answers. The playground tells it from a busy one by these words. */
export const shuttingDown = 'The server is shutting down';
