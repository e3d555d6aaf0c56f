// First, so that the main process answers while the rest of this script runs.
import './state/first-read';
import { createRoot } from 'react-dom/client';
import { App } from './shell/App';
import { boot } from './shell/boot';

const root = document.getElementById('root');
boot(() => root && createRoot(root).render(<App />));
