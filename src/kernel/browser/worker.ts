// The one script of a browser's workers. It is a kernel, or makes a sweep's runs for one.
import "./settings.js";
import { packages } from "../../host/code.browser.js";
import { settings } from "../../host/process.browser.js";
import { serve } from "../../host/workers.browser.js";
import * as library from "../../index.js";
import { run } from "../../tasks/orders.js";
import { libraryName } from "../library.js";

packages.set(libraryName, () => library);

if (settings.ARL_ROLE === "runs") serve(run);
// eslint-disable-next-line @typescript-eslint/no-require-imports -- It must listen before the first message comes.
else require("./kernel.js");
