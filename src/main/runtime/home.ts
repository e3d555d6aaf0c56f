/** What the window may know of Kumiki's home before the API has loaded. */
export { homeRoot, logFileIn } from '../store/root';
