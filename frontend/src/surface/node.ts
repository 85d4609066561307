// A component in one place, with its values resolved by the makers' engine.
import { Catalog, createBasicCatalogFunctions, DataContext, SurfaceModel } from "@a2ui/web_core/v0_9";
import type { ReactNode } from "react";
import type { Json, Standing } from "../page";

export type Component = Json & { id: string; component: string };
export type Part =
  | { kind: "table"; title: string; columns: string[]; rows: string[][]; folded: boolean }
  | { kind: "chart"; title: string; figure: { data: Json[]; layout: Json & { height?: number }; config?: Json } }
  | { kind: "view"; title: string };

/** What every component of one surface shares. */
export interface Shared {
  standing: Standing;
  components: Record<string, Component>;
  parts: Record<string, Part[]>;
  model: SurfaceModel;
  /** By path: what the agent put in each input, and what the customer has typed or sent. */
  defaults: Json;
  answers: Json;
  editable: boolean;
  revealed: boolean;
  draw(id: string, scope: string): ReactNode;
  type(path: string, value: unknown, secret: boolean): void;
  press(button: string): void;
}

const CATALOG = new Catalog("frontdesk", [], createBasicCatalogFunctions({ locale: navigator.language }));

export function modelOf(data: Json, typed: Json): SurfaceModel {
  const model = new SurfaceModel("surface", CATALOG);
  model.dataModel.set("/", structuredClone(data));
  for (const [path, value] of Object.entries(typed)) {
    try {
      model.dataModel.set(path, value);
    } catch {
      // The agent has since put a plain value where this one's parent was.
    }
  }
  return model;
}

export const asText = (value: unknown) =>
  typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");

const tidy = (path: string) => `/${path.split("/").filter(Boolean).join("/")}`;

export class Node {
  private readonly context: DataContext;

  constructor(
    readonly surface: Shared,
    readonly raw: Component,
    readonly scope: string,
  ) {
    this.context = new DataContext(surface.model, scope);
  }

  /** The server knows it by the same name. */
  get key() {
    return `${this.raw.id}@${this.scope}`;
  }

  /** Where in the data the customer's input goes. */
  get path() {
    const path = (this.raw.value as { path?: string } | undefined)?.path;
    return path === undefined ? undefined : this.absolute(path);
  }

  get name() {
    return asText(this.resolve((this.raw.accessibility as Json | undefined)?.label));
  }

  get faults(): string[] {
    const checks = (this.raw.checks ?? []) as { condition: unknown; message: string }[];
    return checks.filter(({ condition }) => !this.resolve(condition)).map(({ message }) => message);
  }

  resolve(value: unknown): unknown {
    return value === undefined || value === null ? undefined : this.context.resolveDynamicValue(value as string);
  }

  text(name: string) {
    return asText(this.resolve(this.raw[name]));
  }

  draw(id: unknown) {
    return this.surface.draw(String(id), this.scope);
  }

  children(): ReactNode[] {
    return this.listed().map(([id, scope]) => this.surface.draw(id, scope));
  }

  /** The inputs here and below, even those in a tab that is not showing. */
  inputs(): Node[] {
    if (this.path) return [this];
    const { child, trigger, content, tabs = [] } = this.raw;
    const single = [child, trigger, content, ...(tabs as Json[]).map((tab) => tab.child)].filter(Boolean);
    return [...this.listed(), ...single.map((id) => [String(id), this.scope] as const)].flatMap(([id, scope]) => {
      const raw = Object.hasOwn(this.surface.components, id) ? this.surface.components[id] : undefined;
      return raw ? new Node(this.surface, raw, scope).inputs() : [];
    });
  }

  private listed(): [id: string, scope: string][] {
    const children = (this.raw.children ?? []) as string[] | { componentId: string; path: string };
    if (Array.isArray(children)) return children.map((id) => [id, this.scope]);
    const items = this.resolve({ path: children.path });
    const scopeOf = (index: number) => tidy(`${this.absolute(children.path)}/${index}`);
    return Array.isArray(items) ? items.map((_, index) => [children.componentId, scopeOf(index)]) : [];
  }

  private absolute(path: string) {
    return tidy(path.startsWith("/") ? path : `${this.scope}/${path === "." ? "" : path}`);
  }
}

export interface Props {
  node: Node;
}
