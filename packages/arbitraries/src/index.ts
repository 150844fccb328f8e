export {
  type BackendContract,
  backendContract,
  type ContractCase,
  type ContractOptions,
} from './contract/backend-contract.js';
