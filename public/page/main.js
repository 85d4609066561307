// Runs before Chainlit's own script, and adds what its page lacks. Each module has one job.
import "./announcer.js";
import "./copy.js";
import "./drafts.js";
import "./elements.js";
import "./furniture.js";
import "./names.js";
import "./phone.js";
import "./requests.js";
import "./scroll.js";
import "./search.js";
import "./session.js";
import "./socket.js";

window.global = window; // Chainlit's Plotly bundle expects it
if (!localStorage.getItem("vite-ui-theme")) localStorage.setItem("vite-ui-theme", "system");
window.transports = ["websocket"]; // polling would need sticky sessions
