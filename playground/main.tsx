import { render } from 'preact';
import { App } from './components/app.js';
import { mountedLink } from './model/connection/link.js';
import { relayedLink } from './model/connection/relayed-link.js';
import { restoreTheme } from './model/theme.js';
import { Workbench } from './model/workbench.js';

const workbench = new Workbench(document.body.dataset.mode === 'relayed' ? relayedLink() : mountedLink());
restoreTheme();
render(<App workbench={workbench} />, document.body);
workbench.connector.connect();
// While an input method composes text, the keys are its own. Safari marks the last Enter only by its code.
addEventListener('keydown', (event) => (event.isComposing || event.keyCode === 229) && event.stopPropagation(), true);
// Somebody who comes back to the page has often just changed the server.
addEventListener('focus', () => workbench.connector.suspect());
