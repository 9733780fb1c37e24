#!/usr/bin/env node
// Stands for `glab api` and a GitLab that has one MR, which delivers the files in ./spec.
import { readdirSync, readFileSync } from "node:fs"

const spec = new URL("spec/", import.meta.url)
const [title, head] = ["Spec do relatório mensal", "4f9c2d71be08a3355d6e1f0a9b7c84d2e6a1f3b5"]
const url = "https://gitlab.example.com/portal/app/-/merge_requests/7"
const asked = decodeURIComponent(process.argv.join(" "))

function answer() {
  if (asked.includes("graphql")) {
    const facts = { diffHeadSha: head, sourceBranch: "spec", targetBranch: "main", headPipeline: { status: "SUCCESS" } }
    const mr = { iid: "7", title, state: "opened", draft: false, approved: true, ...facts }
    return { data: { p0: { mergeRequests: { nodes: [mr] } } } }
  }
  if (asked.includes("/tree?")) {
    return readdirSync(spec).map((name) => ({ id: name, path: `docs/215/${name}`, type: "blob", mode: "100644" }))
  }
  return { iid: 7, web_url: url, title, state: "opened", sha: head, source_branch: "spec", target_branch: "main" }
}

const [, blob] = /\/blobs\/([\w.]+)\/raw/.exec(asked) ?? []
process.stdout.write(`HTTP/1.1 200 OK\n\n${blob ? readFileSync(new URL(blob, spec)) : JSON.stringify(answer())}`)
