import "./style.css";

import { render } from "preact";

import { App } from "./shell/App";
import { followLinks } from "./shell/router";

followLinks();
render(<App />, document.getElementById("app")!);
