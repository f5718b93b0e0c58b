import type { ExtensionOverlay } from '../codegen/overlay.js';
import { skills } from './skills.js';

/** The official extensions, by the name of their folder upstream and in generated/. */
export const extensions: Readonly<Record<string, ExtensionOverlay>> = {
  tasks: {
    identifier: 'io.modelcontextprotocol/tasks',
    core: '2026-07-28',
    link: 'https://github.com/modelcontextprotocol/ext-tasks',
    methods: {
      'tasks/get': { readOnly: true, nameHeader: 'taskId' },
      'tasks/update': { nameHeader: 'taskId' },
      'tasks/cancel': { nameHeader: 'taskId' },
      'notifications/tasks': { filter: 'taskIds', filterBy: 'taskId' },
    },
    errata: [],
    lines: {
      Task: 'Work that goes on after its request was answered.',
      DetailedTask: 'A task with what its status brings: questions, a result or an error.',
      CreateTaskResult: 'Answers a request with a task to poll, in place of its result.',
      '*.ttlMs': 'How long after its creation the task is kept; `null` for no limit.',
      '*.pollIntervalMs': 'How long the client should wait between polls.',
    },
  },

  skills: {
    identifier: 'io.modelcontextprotocol/skills',
    core: '2026-07-28',
    link: 'https://github.com/modelcontextprotocol/ext-skills',
    definitions: skills,
    methods: {
      'skills/list': { readOnly: true, key: 'uri' },
      'skills/get': { readOnly: true },
      'resources/directory/read': { readOnly: true, key: 'uri' },
    },
    errata: [],
    lines: {
      Skill: 'What a server says of a skill: enough to approve it, and to verify each of its files later.',
      'Skill.uri': 'That of its `SKILL.md`.',
      'Skill.resources': 'Every file, or `"dynamic"` if they are made on demand and cannot be verified.',
      SkillFrontmatter: 'The YAML at the top of a `SKILL.md`, as JSON.',
      'SkillResource.digest': '`sha256:` and the hash of its bytes, in lower-case hexadecimal.',
      'SkillResource.size': 'In bytes.',
    },
  },

  apps: {
    identifier: 'io.modelcontextprotocol/ui',
    core: '2026-07-28',
    link: 'https://github.com/modelcontextprotocol/ext-apps',
    // The other definitions are for messages between a host and its iframe, which never reach a server.
    only: [
      'McpUiToolMeta',
      'McpUiToolVisibility',
      'McpUiResourceMeta',
      'McpUiResourceCsp',
      'McpUiResourcePermissions',
      'McpUiClientCapabilities',
    ],
    methods: {},
    errata: [
      {
        why: 'a client may declare settings that are newer than the server',
        at: '/McpUiClientCapabilities/additionalProperties',
        was: false,
        now: true,
      },
      {
        why: 'a client says which types it can show',
        at: '/McpUiClientCapabilities/required',
        was: undefined,
        now: ['mimeTypes'],
      },
    ],
    lines: {
      McpUiToolMeta: "A tool's `_meta.ui`.",
      'McpUiToolMeta.resourceUri': "The `ui://` resource that shows the tool's results.",
      'McpUiToolMeta.visibility': 'Who may call the tool. Both, by default.',
      McpUiResourceMeta: "The `_meta.ui` of a view's resource.",
      McpUiResourceCsp: 'The origins that a view may reach. A host blocks all others.',
      McpUiResourcePermissions: 'The browser permissions that a view asks for.',
      McpUiClientCapabilities: "The client's settings for the extension.",
    },
  },
};
